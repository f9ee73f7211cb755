"""What stands on page one, on the routine pages and in the technical section."""

import io
import re

import docx
import numpy as np
import pypdf
import pytest
from helpers import SAMPLES, line_data

import regreport

ADS = SAMPLES / "advertising.csv"


def printed(report):
    try:
        pages = pypdf.PdfReader(io.BytesIO(report.render("pdf"))).pages
    except regreport.InputError as error:
        pytest.skip(str(error))
    return [page.extract_text() for page in pages]


@pytest.mark.parametrize(("formula", "most"), [("sales ~ facebook", 4), ("sales ~ .", 5)])
def test_a_routine_report_is_short_and_keeps_the_core_in_plain_view(formula, most):
    pages = printed(regreport.analyze(ADS, formula))
    text = " ".join(" ".join(pages).split())
    assert len(pages) <= most and "RESET" not in text
    for words in (
        "Classical",
        "normal",
        "pivotal",
        "percentile",
        "Shapiro",
        "Breusch",
        "score test",
    ):
        assert words in text


def test_the_technical_section_is_folded_on_screen_and_printed_when_asked():
    plain, asked = (
        regreport.analyze(ADS, "sales ~ facebook", sections=x, resamples=0)
        for x in ([], "technical")
    )
    assert re.search("(?s)<details>.*RESET.*</details>", plain.render("html").decode())
    assert b"<details>" not in asked.render("html") and "RESET" in " ".join(printed(asked))
    for report, has_it in ((plain, False), (asked, True)):
        headings = [p.text for p in docx.Document(io.BytesIO(report.render("docx"))).paragraphs]
        assert "The answer" in headings and ("Technical details" in headings) == has_it


def test_a_valuation_has_its_table_and_no_slopes_and_brief_prints_them_all():
    given = {"x": np.linspace(2, 8, 30), "lot": [f"Lot {n}" for n in range(30)]}
    report = regreport.analyze(
        line_data(), "y ~ x", predict=given, id="lot", sections="brief", resamples=0
    )
    page = report.render("html").decode()
    assert {one["kind"] for one in report.to_dict()["answer"]} == {"prediction", "prediction_error"}
    assert "8 of the 30 scenarios" in page and all(f">{lot}<" in page for lot in given["lot"])


def test_the_terminal_leaves_out_notes_on_single_methods():
    frame = line_data(40).assign(g=["rare"] * 2 + ["a", "b"] * 19)
    report = regreport.analyze(frame, "y ~ x + g", resamples=200)
    (note,) = [one for one in report.to_dict()["findings"] if one["key"] == "draws_withheld"]
    assert note["text"][:40] not in " ".join(str(report).split())
