"""Project files. The one in VERSION_1 must run unchanged in every later release."""

import json
import shutil

import pytest
from helpers import SAMPLES, exit_status

VERSION_1 = """
data = "in/advertising.csv"
formula = "sales ~ youtube + facebook"
output = ["out/report.json", "out/report.html"]
method = ["hc3"]
no-audit = true
level = 0.9
date = 2027-01-31
focus = "facebook"

[labels]
facebook = "Facebook spend"

[text]
results = "Our *own* words."
"""


@pytest.fixture
def project(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "in")

    def write(text):
        (tmp_path / "project.toml").write_text(text, encoding="utf-8-sig")
        return tmp_path / "project.toml"

    return write


def test_project_equals_its_command_line(project, tmp_path):
    assert exit_status("run", project(VERSION_1)) == 0
    options = ["--method", "hc3", "--no-audit", "--level", "0.9", "--date", "2027-01-31"]
    options += ["--focus", "facebook", "--label", "facebook=Facebook spend"]
    options += ["--text", "results=Our *own* words.", "-o", tmp_path / "report.html"]
    assert (
        exit_status("fit", SAMPLES / "advertising.csv", "sales ~ youtube + facebook", *options) == 0
    )
    assert (tmp_path / "out" / "report.html").read_bytes() == (
        tmp_path / "report.html"
    ).read_bytes()
    assert b"Our <i>own</i> words." in (tmp_path / "report.html").read_bytes()


def test_other_commands(project, tmp_path):
    text = (
        'command = "select"\ndata = "in/advertising.csv"\nformula = "sales ~ ."\noutput = "s.json"'
    )
    assert exit_status("run", project(text)) == 0
    assert "facebook" in json.loads((tmp_path / "s.json").read_bytes())["recommended"]["terms"]


def test_sample_project(tmp_path):
    assert exit_status("run", SAMPLES / "project.toml", "-o", output := tmp_path / "r.html") == 0
    assert all(
        text in output.read_text(encoding="utf-8")
        for text in ("#0f6b62", 'class="logo"', "extrapolation")
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("resampels = 5" + VERSION_1, '"resamples"'),
        ("version = 2" + VERSION_1, "Upgrade"),
        ('seed = "one"' + VERSION_1, "whole number"),
        ('formula = "y ~ x"', "data ="),
        ("data = advertising.csv", "line 1"),
    ],
)
def test_fault_is_named(text, words, project, capsys):
    assert exit_status("run", project(text)) == 2
    assert words in capsys.readouterr().err
