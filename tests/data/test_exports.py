"""Files as other programs export them."""

import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest
from helpers import estimates, fit, keys, line_data, names, page_one, refusal, said
from pytest import approx

import regreport
from regreport.data.files import sources

CLEAN = line_data(40).round(2)
SECONDS = np.arange(40) * 7 % 50 + 12


def line(x, y=CLEAN.y):
    return approx(np.polyfit(x, y, 1)[::-1])


@pytest.fixture
def saved(tmp_path):
    def save(content, name="d.csv", **how):
        if isinstance(content, str):
            (tmp_path / name).write_text(content, encoding="utf-8")
        else:
            write = {"csv": content.to_csv, "xlsx": content.to_excel}[name.split(".")[1]]
            write(tmp_path / name, **{"index": False} | how)
        return tmp_path / name

    return save


def clock(seconds):
    return [str(datetime.timedelta(seconds=int(one))) for one in seconds]


def test_totals_are_found_after_a_hundred_other_columns(saved):
    words = pd.DataFrame("text", range(41), range(110)).add_prefix("note")
    frame = pd.concat([CLEAN, CLEAN.sum().to_frame().T], ignore_index=True)
    for label, options in (("Total", {}), ("World", {"totals": "drop"})):
        wide = pd.concat([pd.Series(["a"] * 40 + [label], name="name"), words, frame], axis=1)
        assert estimates(fit(saved(wide), "y ~ x", **options)) == line(CLEAN.x)


@pytest.mark.parametrize(
    ("factor", "unit", "size"), [(1, "second", 1), (60, "minute", 60), (600, "hour", 3600)]
)
@pytest.mark.parametrize("kind", ["text", "text in a frame", "stored", "workbook"])
def test_durations_count_in_a_fitting_unit(kind, factor, unit, size, saved):
    seconds = SECONDS * factor
    lengths = clock(seconds) if "text" in kind else pd.to_timedelta(seconds, "s")
    data = CLEAN.assign(wait=lengths)
    if kind == "workbook":
        book = openpyxl.Workbook()
        for row in [("y", "wait"), *zip(data.y, data.wait, strict=True)]:
            book.active.append(row)
        book.save(data := saved("", "d.xlsx"))
    result = fit(saved(data) if kind == "text" else data, "y ~ wait")
    assert estimates(result) == line(seconds / size)
    assert re.search(f"is \\d+ {unit}s? higher", result["answer"][0]["text"])


def test_a_number_beside_a_duration_needs_its_unit(saved):
    path = saved(CLEAN.assign(wait=clock(SECONDS * 60)))
    assert "--unit wait=minutes" in refusal(path, "y ~ x", where="wait > 0.5")
    result = fit(path, "y ~ wait", where="wait > 0.5", units={"wait": "hours"})
    assert estimates(result) == line(SECONDS[SECONDS > 30] / 60, CLEAN.y[SECONDS > 30])
    assert result["options"]["units"] == {"wait": "hours"}


def test_durations_that_meet_need_one_unit(saved):
    hold = SECONDS[::-1]
    path = saved(CLEAN.assign(talk=clock(SECONDS * 10), hold=clock(hold), day="2024-01-31"))
    assert len(names(fit(path, "y ~ log(talk) + hold + I(hold^2)"))) == 4
    for formula in ("y ~ I(talk + hold)", "talk - hold ~ x"):
        assert "--unit talk=minutes --unit hold=minutes" in refusal(path, formula)
    assert "--unit hold=seconds --unit talk=seconds" in refusal(path, "y ~ x", where="hold > talk")
    assert "--unit talk=days" in refusal(path, "y ~ I(day + talk)")
    assert "--unit hold=seconds" in refusal(path, "y ~ log(hold + 1)")
    for formula in ("y ~ log1p(hold)", "y ~ I(hold > x)", "y ~ x + offset(hold)"):
        assert "--unit hold=seconds" in refusal(path, formula)
    unlike = {"talk": "minutes", "hold": "seconds"}
    assert "one known unit" in refusal(path, "y ~ x", where="hold < talk", units=unlike)
    assert estimates(fit(path, "y ~ I(60 * talk + hold)", units=unlike)) == line(
        SECONDS * 10 + hold
    )
    result = fit(path, "y ~ I(talk + hold)", units={"talk": "minutes", "hold": "min"})
    assert estimates(result) == line((SECONDS * 10 + hold) / 60)


def test_a_unit_converts_a_duration_or_is_refused(saved):
    laps = [one[2:] for one in clock(SECONDS * 5)]
    path = saved(CLEAN.assign(wait=pd.to_timedelta(SECONDS, "h"), lap=laps))
    assert estimates(fit(path, "y ~ wait", units={"wait": "h"})) == line(SECONDS)
    assert "hours or days" in refusal(path, "y ~ wait", units={"wait": "weeks"})
    assert "minutes or hours" in refusal(path, "y ~ lap", units={"lap": "seconds"})
    result = fit(path, "y ~ lap", predict=saved("lap\n2:30\n", "new.csv"))
    assert result["predictions"][0]["estimate"] == approx(estimates(result) @ [1, 2.5])
    assert "two parts" in refusal(path, "y ~ lap", predict=saved("lap\n0:02:30\n", "new.csv"))


def test_a_statistic_of_durations_comes_with_their_unit(saved):
    report = regreport.bootstrap(saved(CLEAN.assign(wait=clock(SECONDS * 60))), "mean(wait)")
    assert "numbers of minutes" in str(report).splitlines()[1]


@pytest.mark.parametrize(
    "cells", [["10:10:10", "20:10:10"], [f"{n + 1}:{n + 5}" for n in range(0, 50, 5)]]
)
def test_ratios_and_ranges_are_no_durations(cells, saved):
    frame = CLEAN.assign(mix=np.resize(cells, 40))
    assert len(names(fit(saved(frame), "y ~ mix"))) == len(cells)


@pytest.mark.parametrize("units", ["BKM", "mkk"])
def test_bytes_and_metres_are_no_magnitudes(units, saved):
    cells = [f"{n + 10}{'.5' * (n % 3 > 0)}{units[n % 3]}" for n in range(40)]
    assert "mixes units" in refusal(saved(CLEAN.assign(x=cells)), "y ~ x")


def test_what_cannot_be_replaced_is_refused(saved):
    frame = CLEAN.assign(k=pd.Categorical([1, 2, 3, 4] * 10))
    assert "stored as categories" in refusal(frame, "y ~ k", replace="4=3")
    assert "is.na" in refusal(saved(CLEAN), "y ~ x", replace={"NA": 0})
    assert "--missing" not in refusal(saved(CLEAN.assign(k=[1, 2, 3, "5+"] * 10)), "y ~ k")


def test_a_scenario_is_counted_as_the_data_were(saved):
    sizes = [f"{v}K" if at % 2 else f"{v / 1000}M" for at, v in enumerate(SECONDS * 10)]
    path = saved(CLEAN.assign(wait=clock(SECONDS), size=sizes, x=SECONDS**2))
    for name, cell, value in (("wait", "0:05:00", 300), ("size", "0.3M", 3e5)):
        result = fit(path, f"y ~ {name}", predict=saved(f"{name}\n{cell}\n", "new.csv"))
        assert result["predictions"][0]["estimate"] == approx(estimates(result) @ [1, value])


def test_two_parts_count_in_the_first_and_a_few_stay_levels(saved):
    frame = CLEAN.assign(lap=[one[2:] for one in clock(SECONDS * 5)], slot=["9:00", "14:00"] * 20)
    assert estimates(fit(saved(frame), "y ~ lap")) == line(SECONDS / 12)
    assert "look like amounts" in page_one(saved(frame), "y ~ slot", resamples=0)
    mixed = frame.assign(lap=[*frame.lap[1:], "1:02:03"])
    message = refusal(saved(mixed), "y ~ lap")
    assert "two and three parts" in message
    assert "--missing" not in message


@pytest.mark.parametrize(
    ("cells", "is_said"),
    [([f"5'{n}\"" for n in range(10)], True), ([f"{n}0-{n}9" for n in range(10)], False)],
)
def test_amounts_that_become_levels_are_pointed_out(cells, is_said, saved):
    assert (
        "quantities_as_levels" in keys(fit(saved(CLEAN.assign(g=cells * 4)), "y ~ g"))
    ) == is_said


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_a_limit_is_given_a_value_and_never_left_out(share, saved):
    is_low = CLEAN.x < CLEAN.x.quantile(share)
    frame = CLEAN.assign(x=CLEAN.x.astype(str).mask(is_low, "<=1"))
    message = refusal(saved(frame), "y ~ x")
    assert '--replace "<=1=VALUE"' in message and not re.search("--skip|--missing", message)
    for data in (saved(frame), frame):
        result = fit(data, "y ~ x", replace="<=1=0.5")
        assert estimates(result) == line(CLEAN.x.mask(is_low, 0.5))
        assert "“<=1” read as 0.5" in said(result)


def test_replacements_match_by_value_and_do_not_chain(saved):
    frame = CLEAN.assign(k=[1.0, 2.0, 5.0, 9.0] * 10)
    for data in (frame, saved(frame)):
        assert estimates(fit(data, "y ~ k", replace={1: 2, 2: 3})) == line([2, 3, 5, 9] * 10)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["950", "1.5K", "2M", "1.1B"], [950, 1500, 2e6, 1.1e9]),
        (["$800k", "$1.2m", "$3bn", "$20k"], [8e5, 1.2e6, 3e9, 2e4]),
        (["1K", "2K", "3K", "7K"], [1, 2, 3, 7]),
    ],
)
def test_magnitudes_are_multiplied_out_where_they_are_mixed(cells, values, saved):
    frame = CLEAN.assign(x=cells * 10)
    assert estimates(fit(saved(frame), "y ~ x")) == line(values * 10)


@pytest.mark.parametrize("stray", ["12 kg", "12m", "high", "1,980.75"])
def test_no_skip_is_advised_for_rows_that_hold_figures(stray, saved):
    cells = CLEAN.x.astype(str).mask(CLEAN.x > 8, stray)
    text = "y,x\n" + "".join(f"{y},{x}\n" for y, x in zip(CLEAN.y, cells, strict=True))
    assert "--skip" not in refusal(saved(text), "y ~ x")


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx"])
def test_variables_in_rows(name, saved):
    path = saved(CLEAN.T.add_prefix("week ").rename_axis("Item"), name, index=True)
    assert "--transpose" in refusal(path, "y ~ x")
    assert estimates(fit(path, "y ~ x", transpose=True, id="Item")) == line(CLEAN.x)


def test_notes_under_a_total_are_no_rows(saved):
    total = f"Total,{CLEAN.y.sum():.2f},{CLEAN.x.sum():.2f},{CLEAN.z.sum():.2f}\n"
    text = CLEAN.rename(index="area {}".format).to_csv() + total + "Compiled by the office\n" * 70
    assert fit(saved(text), "y ~ x")["data"]["rows_read"] == 40


@pytest.mark.parametrize("second", ["y,x,a", "y,y,a"])
def test_further_headers_are_skipped_alone(second, saved):
    text = CLEAN.to_csv(index=False).replace("\n", f"\n{second}\ny,x,b\n", 1)
    assert "--skip 1-2 " in refusal(saved(text), "y ~ x")


def test_a_row_of_labels_under_the_names_may_be_skipped(saved):
    text = CLEAN.to_csv(index=False).replace("\n", "\nResidents aged 65 and over,,\n", 1)
    assert "--skip 1 " in refusal(saved(text), "y ~ x")


def test_a_word_after_the_last_column_is_named(saved):
    assert "Provisional" in refusal(
        saved(CLEAN.to_csv(index=False, sep=" ")[:-1] + " Provisional\n"), "y ~ x"
    )


def test_figures_lined_up_before_a_tab(saved):
    path = saved(
        "".join(f'{y:.2f}   {x:.2f}   1\t"a b"\n' for y, x in zip(CLEAN.y, CLEAN.x, strict=True))
    )
    assert "--no-header" in refusal(path, "V1 ~ V2")
    assert estimates(fit(path, "V1 ~ V2", header=False)) == line(CLEAN.x)


def test_a_zone_in_brackets_is_passed_over(saved):
    moments = pd.date_range("2024-05-14", periods=40, freq="19min")
    path = saved(CLEAN.assign(t=moments.strftime("%m/%d/%Y %I:%M:%S %p(-07:00)")))
    assert estimates(fit(path, "y ~ t"))[1] == approx(
        np.polyfit(np.arange(40) * 19 / 1440, CLEAN.y, 1)[0]
    )


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (CLEAN.assign(g=pd.Categorical([10, 2, None, 1] * 10), l=[[1]] * 40), ["g2", "g10"]),
        (CLEAN.assign(g=pd.Categorical(list("bcab") * 10, list("cab"))), ["ga", "gb"]),
        (
            polars.DataFrame({"y": CLEAN.y, "g": list("cbac") * 10, "l": [[1, 2]] * 40}).cast(
                {"g": polars.Categorical}
            ),
            ["gb", "gc"],
        ),
        (
            polars.DataFrame({"y": CLEAN.y, "g": list("bacb") * 10, "s": [{"a": 1}] * 40}).cast(
                {"g": polars.Enum(list("cab"))}
            ),
            ["ga", "gb"],
        ),
    ],
)
def test_a_parquet_file_gives_what_its_frame_gives(frame, expected, tmp_path):
    (getattr(frame, "to_parquet", None) or frame.write_parquet)(path := tmp_path / "d.parquet")
    assert names(fit(path, "y ~ g"))[1:] == names(fit(frame, "y ~ g"))[1:] == expected


def test_a_far_cell_stops_only_its_own_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "stray"
    sheet = book.create_sheet("data")
    for row in [CLEAN.columns, *CLEAN.to_numpy()]:
        sheet.append(list(row))
    book.save(path := tmp_path / "d.xlsx")
    assert estimates(fit(path, "y ~ x")) == line(CLEAN.x)
    assert "Ctrl+End" in refusal(path, "a ~ b")


def test_a_workbook_has_the_limit_of_an_archive(saved, monkeypatch):
    monkeypatch.setattr(sources, "MOST_UNPACKED", 5000)
    assert "unpacks to over" in refusal(saved(CLEAN, "d.xlsx"), "y ~ x")


def test_a_damaged_lzma_archive_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "d.zip", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("d.csv", CLEAN.to_csv())
    path.write_bytes((content := path.read_bytes())[:60] + b"\xff" * 40 + content[100:])
    assert "cannot be unpacked" in refusal(path, "y ~ x")


@pytest.mark.parametrize("year", [2024, 2150])
def test_a_date_is_not_compared_with_a_bare_year(year):
    frame = CLEAN.assign(day=pd.date_range("2024-01-01", periods=40))
    assert "count of days" in refusal(frame, "y ~ x", where=f"day < {year}")
