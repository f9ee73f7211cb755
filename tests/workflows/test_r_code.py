"""The appendix's command, and its R code, run in R where there is one."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import SIMULATED, estimates, exit_status, of_method
from pytest import approx

import regreport

DATA = pd.read_csv(SIMULATED).rename(columns={"x": "Body Mass (g)", "z": "나이", "u": "if"})
DATA["day"] = pd.date_range("2024-01-01", periods=72, freq="3D").strftime("%d.%m.%Y")
DATA["g"] = DATA.g.map({"a": "apple", "b": 'Big "B"', "c": "cherry"})
DAYS = pd.date_range("2023-01-05 05:00", periods=72, freq="77h")
LABELS = {"size": {1: "small", 2: "medium", 3: "large"}}
DATA = DATA.assign(
    digits=DAYS.strftime("%Y%m%d"),
    month=pd.date_range("2021-01-01", periods=72, freq="MS").strftime("%Y%m"),
    clock=DAYS.strftime("%d/%m/%y %H:%M"),
    worded=DAYS.strftime("%d %b %Y"),
    won=DATA.h == "yes",
    coded=DATA.w.mask(DATA.index < 3, -999.0),
    spaced=DATA.h.map({"yes": "New  York", "no": " ﬁne\u00a0day"}),
    wait=[f"0:{n % 7:02}:{n * 7 % 60:02}" for n in range(72)],
    limited=DATA.w.astype(str).mask(DATA.w < 1, "<1"),
    period=DATA.groupby("firm").cumcount(),
    even=pd.factorize(DATA.firm)[0] % 2,
)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize(
    ("formula", "options", "saving"),
    [
        ("log(y) ~ `Body Mass (g)` * g + ns(나이, 2) + np.log(`if`)", {"weights": "w"}, {}),
        (
            "y ~ C(k, Treatment(2)) + I(gappy - mean(gappy)) + day + 나이",
            {},
            {"sep": ";", "decimal": ","},
        ),
        ("y ~ digits + I(digits > 20230501) + np.minimum(coded, 3)", {"missing": "-999"}, {}),
        ('y ~ clock + I(worded > "2023-06-01") + np.square(w) + I(won * w)', {}, {}),
        ("y ~ month + I(month > 202305)", {}, {}),
        ("y ~ year(day) + month(day) + weekday(day)", {}, {}),
        ('y ~ quarter(worded) + I(month(worded) > 7) + I(weekday(worded) == "Sun")', {}, {}),
        ("won ~ y", {"family": "logistic"}, {}),
        ("k ~ y + offset(log(w))", {"family": "poisson"}, {}),
        ("cbind(k, 6 - k) ~ y", {"family": "logistic"}, {}),
        ("y ~ g", {"weights": "k", "weight_kind": "frequency"}, {}),
        ("won ~ y", {"family": "logistic", "weights": "k", "weight_kind": "frequency"}, {}),
        ("k ~ y", {"family": "poisson", "weights": "w", "weight_kind": "sampling"}, {}),
        ("y ~ g + factor(k)", {"reference": {"g": "cherry", "k": 3}, "beside": "y ~ gappy"}, {}),
        ("y ~ lag(log(w), 2) + diff(`if`) + lag(g)", {"time": "month"}, {}),
        ("diff(y) ~ w", {"time": "t", "cluster": "g", "beside": "y ~ lag(w, 2)"}, {}),
        ("y ~ wait + limited", {"replace": "<1=0.5"}, {}),
        ("y ~ k + coded", {"replace": ["1=2", "2=1", "-999=3"]}, {}),
        ("y ~ spaced + poly(gappy, 2)", {}, {}),
        ("y ~ scale(w) + ns(gappy, 2)", {"weights": "k", "weight_kind": "frequency"}, {}),
        ("y ~ lag(w) + diff(k)", {"time": "t", "where": "t > 20 & w > 0.6"}, {}),
        ("y ~ w", {"time": "period", "panel": "firm", "beside": "y ~ lag(w)"}, {}),
        ("y ~ lag(w)", {"time": "period", "panel": "firm", "cluster": "g:h"}, {}),
        ("y ~ won:factor(k) + won + factor(k)", {"reference": {"k": 3}}, {}),
        (
            "y ~ factor(period) + factor(firm) + even:factor(period)",
            {"reference": {"period": 2}},
            {},
        ),
        ("I(k * even) ~ w", {"family": "poisson", "beside": "I(k * even) ~ w | firm"}, {}),
        ("h ~ 나이 + scale(y) + g", {"family": "logistic"}, {"sep": "\t", "encoding": "utf-16"}),
    ],
)
def test_r_gives_the_same_numbers(formula, options, saving, tmp_path):
    DATA.to_csv(tmp_path / "my data.csv", index=False, **saving)
    assert_r_agrees(tmp_path / "my data.csv", formula, **options)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize(
    ("name", "package", "write"),
    [
        ("d.xlsx", "readxl", lambda frame, path: frame.to_excel(path, index=False, startrow=2)),
        ("d.dta", "haven", partial(pyreadstat.write_dta, variable_value_labels=LABELS)),
        ("d.sav", "haven", partial(pyreadstat.write_sav, variable_value_labels=LABELS)),
    ],
)
def test_r_reads_other_formats_alike(name, package, write, tmp_path):
    if subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode:
        pytest.skip(f"needs {package}")
    frame = DATA[["y", "g", "gappy", "coded", "day"]].assign(moment=DAYS, size=DATA.index % 3 + 1)
    write(frame, str(tmp_path / name))
    assert_r_agrees(tmp_path / name, "y ~ g + gappy + coded + size + moment", missing="-999")
    assert_r_agrees(tmp_path / name, "y ~ day")


def assert_r_agrees(path, formula, **options):
    folder = path.parent
    report = regreport.analyze(path, formula, resamples=0, sections="appendix", **options)
    page = report.save(folder / "report.html")[0].read_text(encoding="utf-8")
    code = html.unescape(re.findall("<pre>(.*?)</pre>", page, re.DOTALL)[-1])
    (folder / "check.R").write_text(
        f'{code}\nwrite(na.omit(c(coef(fit), sqrt(diag(vcov(fit))))), "out", 1)', encoding="utf-8"
    )
    subprocess.run(
        ["Rscript", "check.R"], cwd=folder, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    result = report.to_dict()
    own = [*estimates(result), *of_method(result, "classical", "std_error")]
    assert np.loadtxt(folder / "out") == approx(own, rel=1e-4)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("name", ["d.csv", "d.csv.gz", "d.zip", "d.xlsx"])
@pytest.mark.parametrize("header", [True, False])
def test_r_leaves_out_the_same_rows(name, header, tmp_path):
    frame = DATA[["g", "y", "w", "gappy"]].round(3)
    total = frame[["y", "w"]].sum().to_frame().T.assign(g="Total")
    frame = pd.concat([frame[:30], pd.DataFrame(index=[0]), frame[30:], total])
    write = frame.to_excel if name == "d.xlsx" else frame.to_csv
    write(tmp_path / name, index=False, header=header)
    g, y, w, gappy = frame.columns if header else ("V1", "V2", "V3", "V4")
    options = {"skip": "2,35-37", "where": f'{g} != "apple" & {gappy} > -1', "header": header}
    assert_r_agrees(tmp_path / name, f"{y} ~ {w} + {g}", **options)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("name", ["d.csv", "d.xlsx"])
def test_r_reads_a_header_of_two_lines(name, tmp_path):
    frame = pd.DataFrame(
        {"Net\nsales": DATA.y, "Ad  spend": DATA.w.map("${:,.2f}".format), "k": DATA.k}
    )
    (frame.to_csv if name == "d.csv" else frame.to_excel)(tmp_path / name, index=False)
    assert_r_agrees(tmp_path / name, "`Net sales` ~ `Ad spend` + k")


def has_fixest():
    command = ["Rscript", "-e", "library(fixest)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ lag(w) + diff(k) | firm", {"cluster": "firm", "time": "period"}),
        ("y ~ I(w > 2) | firm + period", {"weights": "w"}),
        ("k ~ w | firm", {"family": "poisson"}),
        ("y ~ scale(w) + poly(gappy, 2) | firm", {"weights": "k", "weight_kind": "frequency"}),
        ("y ~ even:factor(period) | firm + period", {"reference": {"period": 2}}),
    ],
)
def test_fixest_gives_the_same_numbers(formula, options, tmp_path):
    if not has_fixest():
        pytest.skip("needs R with fixest")
    DATA.to_csv(tmp_path / "d.csv", index=False)
    assert_r_agrees(tmp_path / "d.csv", formula, **options)


def test_no_promise_is_made_for_a_file_that_r_would_read_otherwise(tmp_path):
    amounts = [f" ${value:,.2f} " for value in DATA.w[1:]]
    DATA.assign(w=[" $-   ", *amounts]).to_csv(path := tmp_path / "d.csv", index=False)
    report = regreport.analyze(path, "y ~ w", resamples=0, sections="appendix")
    page = report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")
    assert "Once those are tidied" in page


def test_the_printed_command_repeats_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("my data.csv", index=False)
    options = {"missing": ["-999", "-x"], "cluster": "firm", "level": 0.9, "audit": False}
    report = regreport.analyze("my data.csv", "y ~ coded + `if`", sections="appendix", **options)
    page = report.save("report.html")[0].read_text(encoding="utf-8")
    command = shlex.split(html.unescape(re.findall("<pre>(.*?)</pre>", page, re.DOTALL)[0]))
    assert exit_status(*command[1:], "-o", "again.json") == 0
    assert json.loads((tmp_path / "again.json").read_text(encoding="utf-8")) == report.to_dict()
