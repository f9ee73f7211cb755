"""The appendix's R code, run in R where there is one."""

import html
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import SIMULATED, estimates, of_method
from pytest import approx

import regreport

DATA = pd.read_csv(SIMULATED).rename(columns={"x": "Body Mass (g)", "z": "나이", "u": "if"})
DATA["day"] = pd.date_range("2024-01-01", periods=72, freq="3D").strftime("%d.%m.%Y")
DATA["g"] = DATA.g.map({"a": "apple", "b": 'Big "B"', "c": "cherry"})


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
        ("h ~ 나이 + scale(y) + g", {"family": "logistic"}, {"sep": "\t", "encoding": "utf-16"}),
    ],
)
def test_r_gives_the_same_numbers(formula, options, saving, tmp_path):
    DATA.to_csv(tmp_path / "my data.csv", index=False, **saving)
    report = regreport.analyze(
        tmp_path / "my data.csv", formula, resamples=0, sections="appendix", **options
    )
    page = report.save(tmp_path / "report.html")[0].read_text(encoding="utf-8")
    code = html.unescape(re.findall("<pre>(.*?)</pre>", page, re.DOTALL)[-1])
    (tmp_path / "check.R").write_text(
        f'{code}\nwrite(coef(summary(fit))[, 1:2], "out", 1)', encoding="utf-8"
    )
    subprocess.run(
        ["Rscript", "check.R"], cwd=tmp_path, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    result = report.to_dict()
    own = [*estimates(result), *of_method(result, "classical", "std_error")]
    assert np.loadtxt(tmp_path / "out") == approx(own, rel=1e-4)
