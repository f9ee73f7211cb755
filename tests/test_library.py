"""The promises of the Python interface."""

import shutil
import subprocess
import sys
import zipfile

import matplotlib
import numpy as np
import pytest
from helpers import HERE, line_data, refusal

import regreport


def test_intervals_have_a_row_per_coefficient_and_method():
    table = regreport.analyze(line_data(), "y ~ x", methods=["hc3"], audit=False).intervals
    assert list(table.method) == ["classical", "jackknife", "hc3"] * 2
    assert list(table[table.recommended].coefficient) == ["(Intercept)", "x"]
    assert ((table.lower < table.estimate) & (table.estimate < table.upper)).all()


def test_callers_state_is_untouched():
    frame = line_data()
    frame.loc[3, "x"] = np.nan
    before = frame.copy()
    np.random.seed(4)
    with matplotlib.rc_context({"font.size": 30}):
        settings = repr(matplotlib.rcParams)
        assert regreport.analyze(frame, "y ~ x", resamples=200)._repr_html_().startswith("<iframe")
        assert repr(matplotlib.rcParams) == settings
    assert frame.equals(before) and np.random.random() == np.random.RandomState(4).random()


def test_unknown_keyword_is_an_input_error():
    with pytest.raises(regreport.InputError, match='"resamples"'):
        regreport.analyze(line_data(), "y ~ x", resample=10)


def test_wheel_holds_every_module_and_template(tmp_path):
    source, expected = tmp_path / "source", set()
    for folder, package in (("regreport", "regreport"), ("templates", "regreport_templates")):
        shutil.copytree(
            HERE.parent / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
        files = (path for path in (source / folder).rglob("*") if path.is_file())
        expected |= {f"{package}/{path.relative_to(source / folder).as_posix()}" for path in files}
    shutil.copytree(HERE.parent / "sample_data", source / "sample_data")
    expected |= {"regreport_samples/pay.csv"}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(HERE.parent / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert expected <= set(wheel.namelist())


def test_typed_scenarios_must_be_of_one_length():
    uneven = {"x": [1, 2], "z": [1]}
    assert "lists of one length" in refusal(line_data(), "y ~ x + z", predict=uneven)
