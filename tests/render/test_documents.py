"""What the HTML, PDF and Word files hold."""

import base64
import io
import re
import xml.dom.minidom

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest
from helpers import SAMPLES, line_data
from PIL import Image
from scipy import ndimage

import regreport
from regreport.render.figures import as_png
from regreport.render.pdf import _weasyprint
from regreport.report.charts.drawing import dots
from regreport.report.document import Panel

MARKUP = '<script>alert("{{ 7*7 }}")</script> $a$ & \x07'
ADVERTISING = SAMPLES / "advertising.csv"


needs_pango = pytest.mark.skipif(not _weasyprint(), reason="PDF output needs Pango")


def html_of(report, folder):
    return report.save(folder / "report.html")[0].read_text(encoding="utf-8")


def visible(html):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]+>", " ", html, flags=re.DOTALL).split())


def pages_of(report, folder):
    reader = pypdf.PdfReader(report.save(folder / "report.pdf")[0])
    return reader, [" ".join(page.extract_text().split()) for page in reader.pages]


REPORTS = {
    "line": lambda: regreport.analyze(ADVERTISING, "sales ~ facebook"),
    "groups": lambda: regreport.analyze(ADVERTISING, "sales ~ region * I(facebook > 30)"),
    "logs": lambda: regreport.analyze(
        SAMPLES / "wages.csv", "log(wage) ~ education * sector + ns(experience, 3)"
    ),
    "clusters": lambda: regreport.analyze(
        SAMPLES / "grunfeld.csv", "invest ~ value + firm", cluster="firm", time="year"
    ),
    "series": lambda: regreport.analyze(
        SAMPLES / "macro.csv", "infl ~ unemp + quarter", time="quarter"
    ),
    "logistic": lambda: regreport.analyze(
        SAMPLES / "anes96.csv", "vote ~ selfLR + age", family="logistic", resamples=200
    ),
    "mean": lambda: regreport.analyze(ADVERTISING, "sales ~ 1", weights="youtube"),
    "perfect": lambda: regreport.analyze(ADVERTISING, "I(2 * youtube) ~ youtube + region"),
    "a copy inside an interaction": lambda: regreport.analyze(
        pd.read_csv(ADVERTISING).assign(copy=lambda d: d.youtube),
        "sales ~ youtube * region + copy",
        resamples=0,
    ),
    "select": lambda: regreport.select(ADVERTISING, "sales ~ ."),
    "bootstrap": lambda: regreport.bootstrap(ADVERTISING, "median(sales)"),
    "failed bootstrap": lambda: regreport.bootstrap(ADVERTISING, "max(sales)"),
    "simulate": lambda: regreport.simulate("clustered", rows=[20, 40], runs=50),
}


@pytest.mark.parametrize("name", REPORTS)
def test_html_is_whole_and_loads_nothing(name, tmp_path):
    report = REPORTS[name]()
    html = html_of(report, tmp_path)
    images = re.findall(r'<img src="data:image/svg\+xml;base64,([^"]+)" alt="[^"]{5,}">', html)
    assert 0 < len(images) == html.count("<img")
    assert all(xml.dom.minidom.parseString(base64.b64decode(image)) for image in images)
    assert all(
        a.startswith(("data:", "#")) for a in re.findall(r'(?:src="|href="|url\()([^")]+)', html)
    )
    assert str(SAMPLES) not in html
    prose = visible(re.sub(r"<pre>.*?</pre>", "", html, flags=re.DOTALL)) + f" {report}"
    assert not re.search(r"\b(nan|inf|None)\b|[a-z)][.,:][A-Z]|p\s=\s0\.000|[{}]", prose)


def test_users_text_stays_text(tmp_path):
    frame = line_data().assign(g=[MARKUP, "b"] * 30, secret="unused-value")
    report = regreport.analyze(
        frame, "y ~ x + g", title=MARKUP, labels={"x": MARKUP}, client=MARKUP,
        text={"answer": f"**Bold** {MARKUP} ![logo](file:///logo.png)"},
    )  # fmt: skip
    html = html_of(report, tmp_path)
    assert "<script" not in html and '="file:' not in html and "unused-value" not in html
    assert "<b>Bold</b> &lt;script&gt;" in html and "{{ 7*7 }}" in html
    word = docx.Document(report.save(tmp_path / "report.docx")[0])
    assert MARKUP[:-1].strip() in word.paragraphs[1].text
    assert "\x07" not in str(report)


@needs_pango
def test_pdf_has_its_answer_on_page_one_with_bookmarks_and_numbers(tmp_path):
    reader, pages = pages_of(REPORTS["line"](), tmp_path)
    assert "The answer holds up" in pages[0] and pages[1].startswith("Data")
    assert f"2 / {len(pages)}" in pages[1] and len(pages) <= 8
    assert "Trust card" in [entry.title for entry in reader.outline[1] if isinstance(entry, dict)]


@needs_pango
def test_forty_long_names_still_leave_one_page_of_answer(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((120, 40)))
    frame = frame.add_prefix("household spending in category ").assign(y=frame.sum(axis=1) ** 2)
    report = regreport.analyze(
        frame, "y ~ .", resamples=0, paper="letter", sections=["answer", "results"]
    )
    reader, pages = pages_of(report, tmp_path)
    assert "This is based on 120 rows" in pages[0] and "Std. error" in pages[2]
    assert (reader.pages[0].mediabox.width, reader.pages[0].mediabox.height) == (612, 792)


@needs_pango
def test_brief_has_two_pages(tmp_path):
    assert (
        len(pages_of(regreport.analyze(ADVERTISING, "sales ~ .", sections="brief"), tmp_path)[1])
        == 2
    )


def test_word_file_has_headings_tables_and_figures(tmp_path):
    report = REPORTS["line"]()
    word = docx.Document(report.save(tmp_path / "report.docx")[0])
    headings = [p.text for p in word.paragraphs if p.style.name == "Heading 1"]
    assert (
        headings == re.findall("<h2>(.*)</h2>", html_of(report, tmp_path))[:-1]
    )  # which is folded
    assert any(table.cell(0, 0).text == "Coefficient" for table in word.tables)
    assert len(word.inline_shapes) == 8


def test_same_input_gives_the_same_bytes(tmp_path):
    runs = [
        regreport.analyze(ADVERTISING, "sales ~ facebook", date="1 May").save(
            tmp_path / f"{run}.html", tmp_path / f"{run}.json"
        )
        for run in range(2)
    ]
    assert [path.read_bytes() for path in runs[0]] == [path.read_bytes() for path in runs[1]]


def test_templates_override_one_sentence_and_the_style(tmp_path):
    (tmp_path / "answer.j2").write_text(
        "{% macro scope_associations() %}All is well.{% endmacro %}"
    )
    (tmp_path / "labels.j2").write_text('{% set labels = {"section.data": "Our data"} %}')
    (tmp_path / "extra.css").write_text("h1 { color: teal }")
    report = regreport.analyze(line_data(300, seed=1), "y ~ x + z", resamples=0, templates=tmp_path)
    html = html_of(report, tmp_path)
    assert all(text in html for text in ("All is well.", "Our data", "color: teal", "Trust card"))
    (tmp_path / "answer.j2").write_text("{% macro broken( %}")
    with pytest.raises(regreport.InputError, match="line 1"):
        regreport.analyze(line_data(), "y ~ x", templates=tmp_path)


@pytest.mark.parametrize("file", ["answer.j2", "trust.j2"])
def test_an_override_reaches_the_macros_that_call_it(file, tmp_path):
    (tmp_path / file).write_text("{% macro quantity(size) %}{{ size }} notches{% endmacro %}")
    report = regreport.analyze(line_data(), "y ~ x", resamples=0, templates=tmp_path)
    assert "Where x is 1 notches higher" in str(report)
    assert "notches" not in str(regreport.analyze(line_data(), "y ~ x", resamples=0))


def test_an_override_can_call_a_built_in_macro(tmp_path):
    text = "{% macro scope_associations() %}From {{ span('A', 'Z') }}.{% endmacro %}"
    (tmp_path / "answer.j2").write_text(text)
    report = regreport.analyze(line_data(300, seed=1), "y ~ x + z", resamples=0, templates=tmp_path)
    assert b"From A to Z." in report.render("html")


@pytest.mark.parametrize(
    ("macro", "message"),
    [
        ("factor_sentence(gaps)", "factor_sentence.* overrides nothing"),
        ("basis(summary, v)", "basis.* needs .summary"),
        ("numbers_caption(kind='')", "numbers_caption.* needs .kind"),
    ],
)
def test_an_override_that_does_not_fit_is_refused_by_name(macro, message, tmp_path):
    (tmp_path / "answer.j2").write_text(f"{{% macro {macro} %}}Text{{% endmacro %}}")
    with pytest.raises(regreport.InputError, match=message):
        regreport.analyze(line_data(), "y ~ x", templates=tmp_path)


def test_an_override_that_reaches_for_what_is_not_there_is_named(tmp_path):
    (tmp_path / "answer.j2").write_text("{% macro basis(v) %}{{ v.analysis.df }}{% endmacro %}")
    with pytest.raises(regreport.InputError, match=r"basis.*v\.analysis"):
        regreport.analyze(line_data(), "y ~ x", templates=tmp_path)
    (tmp_path / "answer.j2").write_text("{% macro quantity(size, v) %}{{ v.unit }}{% endmacro %}")
    with pytest.raises(regreport.InputError, match=r"quantity.* does not fit"):
        str(regreport.analyze(line_data(), "y ~ x", resamples=0, templates=tmp_path))


def test_a_format_comes_as_the_bytes_of_its_file(tmp_path):
    report = regreport.analyze(line_data(), "y ~ x", resamples=0)
    for kind in ("html", "json"):
        assert report.render(kind) == report.save(tmp_path / f"r.{kind}")[0].read_bytes()
    assert report.render(".DOCX")[:2] == b"PK"
    with pytest.raises(regreport.InputError, match="xlsx"):
        report.render("odt")


def test_dots_show_in_the_pictures_of_a_word_file():
    def draw(canvas):
        axes = canvas.axes()
        dots(axes, np.arange(9.0), np.arange(9.0) % 3)
        axes.set_axis_off()

    picture = Image.open(io.BytesIO(as_png(Panel(draw, "", 0.5, 2), "#000000"))).convert("L")
    assert ndimage.label(np.asarray(picture) < 250)[1] == 9
