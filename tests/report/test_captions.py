"""What charts, tables and their captions say agrees with page one."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from helpers import line_data, page_one

import regreport
from regreport.render.numerals import lined_up
from regreport.report.document import Row, Table


@pytest.fixture(scope="module")
def plants():
    rng = np.random.default_rng(0)
    plant, x = np.repeat(np.arange(1, 31), 6), rng.uniform(0, 10, 180)
    y = x + 30 * (plant == 29) - 30 * (plant == 28) + rng.normal(0, 1, 180)
    return pd.DataFrame({"y": y, "x": x, "plant": [f"Plant {number}" for number in plant]})


def text_of(path, data, formula, **options):
    regreport.analyze(data, formula, resamples=0, **options).save(path / "r.html")
    text = re.sub(r"<[^>]+>", " ", (path / "r.html").read_text(encoding="utf-8"))
    return " ".join(html.unescape(text).split())


def test_the_chart_of_many_groups_holds_those_that_are_named(plants):
    report = regreport.analyze(plants[["y", "plant"]], "y ~ plant", resamples=0)
    (chart,) = report._printable.results.exhibits.headline
    drawn = {chart.variable.show(x) for x in chart.curves[0].x}
    assert "for “Plant 29” than for “Plant 28”" in " ".join(str(report).split())
    assert len(drawn) == 12 and {"Plant 28", "Plant 29"} <= drawn


def test_dots_say_that_they_are_adjusted_for_absorbed_factors(tmp_path, plants):
    text = text_of(tmp_path, plants, "y ~ x | plant", cluster="plant")
    assert "Each dot is a row, adjusted for plant." in text
    assert "without Plant " in text and "plant Plant" not in text


def test_the_table_of_methods_says_why_page_one_is_wider(tmp_path):
    frame = line_data(90).assign(group=np.resize([*"abc"], 90))
    assert "for each comparison alone" in text_of(tmp_path, frame, "y ~ group")
    assert "for each comparison alone" not in text_of(tmp_path, frame, "y ~ x")


def test_one_other_analysis_is_no_range():
    frame = line_data().assign(x=np.resize([0, 1], 60))[["y", "x"]]
    assert re.search(r"came to [\d.]+ \w+ in another analysis", page_one(frame, "y ~ x"))


def test_a_unit_does_not_repeat_its_name(tmp_path):
    frame = line_data().rename(columns={"x": "days"})
    assert "days (days)" not in text_of(tmp_path, frame, "y ~ days", units={"days": "days"})


def test_numbers_under_unlike_headings_are_not_lined_up():
    rows = [Row(["a"], "group"), Row(["1", "0.0662"]), Row(["b"], "group"), Row(["1", "28"])]
    assert lined_up(Table("", ["", ""], rows, "rr")) == {}
    assert lined_up(Table("", ["", ""], rows[1::2], "rr")) != {}
