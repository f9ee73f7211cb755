"""Numbers that line up, words that stay whole, lists, other scripts, and shells."""

import re
import subprocess
import sys

import docx
import pypdf
import pytest
from helpers import SIMULATED, line_data, page_one

import regreport
from regreport.core.code_pages import encodable
from regreport.render.numerals import lined_up
from regreport.render.pdf import _weasyprint
from regreport.report.charts.drawing import fitted_text
from regreport.report.document import Row, Table


def saved(path, frame=None, formula="y ~ x", **options):
    frame = line_data() if frame is None else frame
    return regreport.analyze(frame, formula, resamples=0, **options).save(path)[0]


@pytest.mark.parametrize(
    "cells", [["1,250", "0.031", "−7.5", "< 0.001"], ["−10.5 to 3", "0.12 to 140.25", "5 to 6.1"]]
)
def test_decimal_points_line_up(cells):
    padded = lined_up(Table("", [""], [Row([cell]) for cell in cells], "r"))
    lines = [
        "".join(text + " " * len(room) for text, room in padded.get((row, 0), [(cell, "")]))
        for row, cell in enumerate(cells)
    ]
    units = [[len(x) - m.end(1) for m in re.finditer(r"([\d,]+)(\.\d+)?", x)] for x in lines]
    assert all(places == units[0] for places in units)


def test_a_label_is_cut_visibly_and_never_broken():
    assert fitted_text("Arkansas", 0.42, 2) == "Ark…sas"
    assert fitted_text("North Carolina", 0.5, 2) == "North\nCarolina"


def test_numbered_levels_go_by_their_number():
    frame = line_data().assign(k=[-1, -5, -4, 2, 10] * 12)
    text = page_one(frame, "y ~ x + factor(k)", reference={"k": "-1"}, resamples=0)
    assert re.findall(r"k: (-?\d+)", text) == ["-5", "-4", "-1", "2", "10"]


def test_numbered_lists_keep_their_numbers(tmp_path):
    text = {"answer": "1. a\n2. b\n\nThen:\n\n3. c\n   1. d", "data": "1. e"}
    page = saved(tmp_path / "r.html", text=text).read_text(encoding="utf-8")
    assert re.search(r'start="3"[^>]*>\s*<li>c \(1\) d', page)
    file = docx.Document(saved(tmp_path / "r.docx", text=text))
    lists = [p._p.pPr.numPr.numId.val for p in file.paragraphs if p.style.name == "List Number"]
    numbering = file.part.numbering_part.element
    starts = [numbering.num_having_numId(n).xpath(".//w:startOverride/@w:val") for n in lists]
    assert starts == [["1"], ["1"], ["3"], ["1"]] and lists[0] == lists[1] != lists[3]


@pytest.mark.skipif(not _weasyprint(), reason="needs Pango")
def test_the_pdf_is_tagged_and_its_charts_are_described(tmp_path):
    def elements(node):
        children = node.get("/K", [])
        yield node
        for child in children if isinstance(children, list) else [children]:
            yield from elements(own) if isinstance(own := child.get_object(), dict) else ()

    root = pypdf.PdfReader(saved(tmp_path / "r.pdf")).root_object
    found = list(elements(root["/StructTreeRoot"]))
    assert {"/H1", "/H2", "/TH", "/TD", "/Figure"} <= {one.get("/S") for one in found}
    assert root["/Lang"] == "en" and sum("/Alt" in one for one in found) >= 5


@pytest.mark.skipif(not _weasyprint(), reason="needs Pango")
def test_a_wide_table_stays_on_the_page(tmp_path):
    frame = 1e5 * line_data().assign(u=line_data(seed=1).x, w=line_data(seed=2).z)
    frame.columns = ["y", "expenditure", "depreciation", "amortisation", "remuneration"]
    path = saved(tmp_path / "r.html", frame, "y ~ .", predict=frame[:3], sections="effects")
    (page, *_) = _weasyprint().HTML(path).render().pages
    tables = [box for box in page._page_box.descendants() if box.element_tag == "table"]
    assert tables and all(box.width <= page._page_box.width + 1 for box in tables)


@pytest.mark.skipif(not _weasyprint(), reason="needs Pango")
def test_a_line_that_just_fits_is_not_broken_after_its_first_word(tmp_path):
    frame = line_data().assign(zip=["02134", "10001", "00501"] * 20)
    page = pypdf.PdfReader(saved(tmp_path / "r.pdf", frame, "y ~ zip", sections="data")).pages[0]
    assert "The numbers in zip" in page.extract_text()


def test_a_right_to_left_name_leaves_its_neighbours_in_order(tmp_path):
    page = saved(tmp_path / "r.html", line_data().rename(columns={"x": "גיל"}), "y ~ גיל")
    text = page.read_text(encoding="utf-8")
    assert "Where \u200eגיל\u200e is" in text and "lm(y ~ גיל," in text


def test_a_word_chart_is_refused_where_no_font_has_its_letters(tmp_path, monkeypatch):
    monkeypatch.setattr("regreport.render.scripts.font_with", lambda _: None)
    with pytest.raises(regreport.InputError, match="No installed font"):
        saved(tmp_path / "r.docx", labels={"x": "ราคา"})


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_code_page_keeps_the_signs(encoding):
    assert encodable("−1.04 and 3 × 10⁻¹⁵ in 서", encoding) == "-1.04 and 3 x 10^-15 in \\uc11c"


def test_redirected_output_keeps_its_minus_signs(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "regreport", "fit", SIMULATED, "I(-y) ~ x", "--resamples=0"]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode("cp1252")
    assert "?" not in text and re.search(r"x +-\d", text)
