"""Rows of totals go, and rows of data that only look like them stay."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, fit, line_data, refusal, said
from pytest import approx

DATA = (10 * line_data(24)).round(2).assign(name=[f"shop {n}" for n in range(24)])
DATA = DATA[["name", "x", "z", "y"]]
NUMBERS = ["x", "z", "y"]
EXPECTED = np.polyfit(DATA.x, DATA.y, 1)[::-1]


def summary(label, how, rows=DATA):
    return pd.DataFrame([{"name": label, **rows[NUMBERS].agg(how).round(2)}])


def saved(folder, *parts):
    pd.concat(parts).to_csv(path := folder / "data.csv", index=False)
    return path


TOP, BOTTOM = DATA[:10], DATA[10:]
LAYOUTS = {
    "a label in another language": [DATA, summary("Gesamtergebnis", "sum")],
    "a pivot table's margin": [DATA, summary("All", "sum")],
    "a total that holds means": [DATA, summary("Total", "mean")],
    "a total on top": [summary("Total", "sum"), DATA],
    "subtotals below": [
        TOP, summary("North total", "sum", TOP), BOTTOM, summary("South total", "sum", BOTTOM),
        summary("Grand Total", "sum"),
    ],
    "subtotals above": [
        summary("Total", "sum", TOP), TOP, summary("Total", "sum", BOTTOM), BOTTOM
    ],
    "a subtotal of one row": [DATA[:1], summary("Solo Total", "sum", DATA[:1]), DATA[1:]],
    "a man called Max above the total": [
        DATA.replace("shop 23", "Max"), summary("Total", "sum")
    ],
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_summaries_are_left_out(name, tmp_path):
    result = fit(saved(tmp_path, *LAYOUTS[name]), "y ~ x")
    assert result["data"]["rows_used"] == 24 and estimates(result) == approx(EXPECTED)


def test_the_report_says_where_they_stood(tmp_path):
    assert "rows 11, 26 and 27" in said(fit(saved(tmp_path, *LAYOUTS["subtotals below"]), "y~x"))


@pytest.mark.parametrize("levels", [("Total knee", "Partial"), ("Poor", "Average", "Good"), "AB"])
def test_small_counts_that_add_up_by_chance_stay(levels, tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(25):
        frame = pd.DataFrame(rng.integers(0, 6, (20, 3)), columns=NUMBERS)
        frame.insert(0, "kind", rng.choice(list(levels), 20))
        assert fit(saved(tmp_path, frame), "y ~ x")["data"]["rows_read"] == 20


def test_a_stray_word_near_the_end_is_no_label(tmp_path):
    frame = DATA.astype({"y": object})
    frame.loc[22, "y"] = "average"
    assert "row 23" in refusal(saved(tmp_path, frame), "y ~ x")


def test_a_scenario_may_be_the_sum_of_the_others(tmp_path):
    path = saved(tmp_path, DATA[:4], summary("Total", "sum", DATA[:4]))
    assert len(fit(DATA, "y ~ x", predict=path)["predictions"]) == 5


@pytest.mark.parametrize(
    "block",
    [
        [summary(how.title(), how) for how in ("count", "mean", "std", "min", "max")],
        [summary("Total: shown", "sum"), summary("Total: account", "sum", 2 * DATA)],
        [summary("Mean", "mean"), summary("SD", "std"), summary("Skew", "skew")],
        [DATA.describe().rename_axis("name").reset_index()],
    ],
)
def test_a_block_of_statistics_is_refused_with_the_option_to_paste(block, tmp_path):
    path = saved(tmp_path, DATA, *block)
    skip = re.search(r"--skip (\S+)", refusal(path, "y ~ x"))[1]
    assert estimates(fit(path, "y ~ x", skip=skip)) == approx(EXPECTED)


def test_a_last_row_of_imputed_means_is_data(tmp_path):
    assert fit(saved(tmp_path, DATA, summary("shop 24", "mean")), "y~x")["data"]["rows_used"] == 25


def test_names_without_figures_count_as_missing(tmp_path):
    closed = pd.DataFrame({"name": ["High Street", "Old Mill Lane", "Harbour View"]})
    data = fit(saved(tmp_path, DATA, closed), "y ~ x")["data"]
    assert (data["rows_read"], data["rows_used"]) == (27, 24)


SALES = DATA.assign(**{name: DATA[name].abs() for name in NUMBERS})


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ([summary("Total", "sum", SALES[2:]), SALES], "not the sum"),
        (
            [SALES, summary("Total", "sum", SALES[2:]), summary("Mean", "mean", SALES[2:])],
            "not the sum",
        ),
        ([SALES, summary("Total", "sum", SALES), summary("Budget", "sum", SALES[2:])], '"Budget"'),
    ],
)
def test_a_likely_summary_without_proof_is_refused(parts, words, tmp_path):
    assert words in refusal(saved(tmp_path, *parts), "y ~ x")


UNMARKED = {
    "subtotals under a group's name, and a grand total": [
        summary("North", "sum", SALES[:10]),
        SALES[:10],
        summary("South", "sum", SALES[10:]),
        SALES[10:],
        summary("Company", "sum", SALES),
    ],
    "a total with no label": [SALES, summary("", "sum", SALES)],
    "subtotals with no label": [
        SALES[:10],
        summary("", "sum", SALES[:10]),
        SALES[10:],
        summary("", "sum", SALES[10:]),
    ],
    "the world among countries": [SALES[:10], summary("World", "sum", SALES), SALES[10:]],
    "a level that sums the others, sorted apart": [
        SALES[:15],
        *(summary("World", "sum", SALES[year::3]) for year in range(3)),
        SALES[15:],
    ],
    "a second table of sums": [
        SALES,
        summary("North", "sum", SALES[:10]),
        summary("South", "sum", SALES[10:]),
    ],
}


@pytest.mark.parametrize("name", UNMARKED)
def test_sums_under_an_ordinary_name_need_the_option(name, tmp_path):
    path = saved(tmp_path, *UNMARKED[name])
    assert "--totals drop" in refusal(path, "y ~ .")
    assert estimates(fit(path, "y ~ x", totals="drop")) == approx(
        np.polyfit(SALES.x, SALES.y, 1)[::-1]
    )
    assert fit(path, "y ~ x", totals="keep")["data"]["rows_used"] == sum(map(len, UNMARKED[name]))


def test_sums_in_unused_columns_stop_nothing(tmp_path):
    frame = pd.concat([SALES[:10], summary("Bundle", "sum", SALES), SALES[10:]])
    path = saved(tmp_path, frame.assign(rating=np.resize([3, 4, 5], 25), week=range(25)))
    assert fit(path, "rating ~ week")["data"]["rows_used"] == 25


def test_shares_within_two_markets_are_data(tmp_path):
    market = np.where(SALES.index < 7, "UK", "US")
    shares = SALES[NUMBERS] / SALES[NUMBERS].groupby(market).transform("sum")
    assert fit(saved(tmp_path, shares.assign(market=market)), "y ~ x")["data"]["rows_used"] == 24


def test_data_added_under_the_total_stay(tmp_path):
    path = saved(tmp_path, DATA[:21], summary("Total", "sum", DATA[:21]), DATA[21:])
    assert estimates(fit(path, "y ~ x")) == approx(EXPECTED)


def test_dropping_totals_leaves_no_second_kind_in(tmp_path):
    """Each place has a row for both sexes, and each region a row for its districts."""
    rng = np.random.default_rng(0)
    districts = rng.integers(5000, 20_000, (3, 5, 2, 2))  # region, district, sex, column
    places = [districts.sum((0, 1)), *(p for r in districts for p in (r.sum(0), *r))]
    rows = [
        [f"place {number}", sex, *values]
        for number, place in enumerate(places)
        for sex, values in zip(("both", "men", "women"), (place.sum(0), *place), strict=True)
    ]
    path = saved(tmp_path, pd.DataFrame(rows, columns=["place", "sex", "x", "y"]))
    assert "--where" in refusal(path, "y ~ x", totals="drop")


@pytest.mark.parametrize("seed", range(10))
def test_designs_that_add_up_are_data(seed, tmp_path):
    rng = np.random.default_rng(seed)
    dose = np.resize([100, 200, 300], 60) * np.repeat(rng.integers(50, 90, 20) ** (seed % 2), 3)
    frame = pd.DataFrame({"arm": np.resize(["low", "mid", "high"], 60), "x": dose})
    frame = frame.assign(micrograms=1000 * dose, y=rng.poisson(0.3, 60) * 1000 + dose // 100)
    assert fit(saved(tmp_path, frame), "y ~ x")["data"]["rows_read"] == 60


def test_one_run_of_a_balanced_design_is_no_total(tmp_path):
    doses = np.tile([0.04882812, 0.1953125, 0.390625, 0.78125, 3.125, 12.5], 11)
    frame = pd.DataFrame({"run": np.repeat(range(11), 6), "x": doses, "y": line_data(66).y})
    assert fit(saved(tmp_path, frame), "y ~ x")["data"]["rows_used"] == 66


@pytest.mark.parametrize("options", [{"skip": "1"}, {"where": 'name != "shop 0"'}])
def test_leaving_a_row_out_hides_no_total(options, tmp_path):
    path = saved(tmp_path, SALES, summary("World", "sum", SALES))
    assert "--totals drop" in refusal(path, "y ~ x", **options)
    assert fit(path, "y ~ x", totals="drop", **options)["data"]["rows_used"] == 23


def test_a_condition_may_name_the_totals(tmp_path):
    women, men = SALES.assign(name="F"), (2 * SALES[NUMBERS]).assign(name="M")
    frame = pd.concat([women, men, (3 * SALES[NUMBERS]).assign(name="Total")])
    path = saved(tmp_path, frame.sort_index(kind="stable"))
    for condition, rows in (('name == "Total"', 24), ('name != "Total"', 48)):
        assert fit(path, "y ~ x", where=condition)["data"]["rows_used"] == rows


def test_statistics_beside_an_empty_last_column_are_refused(tmp_path):
    path = saved(tmp_path, DATA.assign(notes="ok"), summary("Min", "min"), summary("SD", "std"))
    assert "--skip 25-26" in refusal(path, "y ~ x")


def test_a_total_of_rates_goes_when_asked_and_is_named_otherwise(tmp_path):
    path = saved(tmp_path, DATA, summary("Total", "mean", TOP))
    assert "was kept as data" in said(fit(path, "y ~ x"))
    assert estimates(fit(path, "y ~ x", totals="drop")) == approx(EXPECTED)
