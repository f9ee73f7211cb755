"""The page's main paths, in a real browser."""

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, line_data
from playwright.sync_api import expect, sync_playwright
from serving import serving

from regreport.render.browser import find_browser

pytestmark = pytest.mark.skipif(not find_browser(), reason="needs Chromium, Chrome or Edge")
PATIENCE = 60_000  # milliseconds


@pytest.fixture(scope="module")
def browser_page():
    with serving() as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.goto(address)
        yield page
        browser.close()


@pytest.fixture
def page(browser_page):
    """No test may cause an error in the script, or a request to anywhere else."""
    faults, own = [], browser_page.url.split("?")[0]
    browser_page.on("pageerror", lambda error: faults.append(error))
    browser_page.on(
        "request", lambda one: one.url.startswith((own, "data:")) or faults.append(one.url)
    )
    yield browser_page
    assert not faults


def load(page, path):
    page.set_input_files("#upload-data", path)
    expect(page.locator("[data-part=file]")).to_contain_text(path.name)


def choose(page, name, value):
    with page.expect_response("**/fields?*"):
        page.select_option(f'select[name="{name}"]', value)


def ask(page, kind, columns=(), **chosen):
    if kind != "drivers":
        with page.expect_response("**/fields?*"):
            page.check(f"#kind-{kind}")
    for name, value in chosen.items():
        choose(page, f"q.{name}", value)
    for name in columns:
        page.check(f'[name="q.columns"][value="{name}"]')


def expect_answer(page, words):
    frame = page.frame_locator("#report:not(.stale) iframe:only-child")
    expect(frame.locator("#answer")).to_contain_text(words)


def test_a_sample_is_reached_by_keyboard_and_the_page_fits_a_laptop(page):
    while page.evaluate("document.activeElement.id") != "sample-pay":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect_answer(page, "Before adjusting for grade and tenure")
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    controls = "[...document.querySelectorAll('input, select, textarea')]"
    unnamed = f"{controls}.filter(one => !one.labels.length && !one.ariaLabel)"
    assert page.evaluate(f"{unnamed}.length") == 0


@pytest.mark.parametrize(
    ("file", "kind", "columns", "chosen", "formula", "words"),
    [
        (
            "survey",
            "drivers",
            ["price", "support"],
            {"outcome": "satisfaction"},
            "satisfaction ~ support + price",
            "The largest part",
        ),
        (
            "anes96",
            "drivers",
            ["age"],
            {"outcome": "vote"},
            "vote ~ age",
            "the chance that vote is",
        ),
        (
            "claims",
            "groups",
            [],
            {"outcome": "claims", "subject": "tracker", "exposure": "vehicles"},
            "claims ~ tracker + offset(log(vehicles))",
            "per 100 vehicles",
        ),
        (
            "pay",
            "gap",
            ["grade"],
            {"outcome": "salary", "subject": "sex"},
            "salary ~ sex + grade",
            "Before adjusting for grade",
        ),
        (
            "stores",
            "policy",
            [],
            {"outcome": "sales", "subject": "scheme", "unit": "store", "period": "year"},
            "sales ~ scheme | store + year",
            "7.8 higher",
        ),
        (
            "orders",
            "forecast",
            [],
            {"outcome": "orders", "period": "month"},
            "orders ~ month + month(month)",
            "For 2025-06",
        ),
    ],
)
def test_a_question_is_answered_with_no_formula(page, file, kind, columns, chosen, formula, words):
    load(page, SAMPLES / f"{file}.csv")
    ask(page, kind, columns, **chosen)
    expect_answer(page, words)
    expect(page.locator("#formula")).to_have_value(formula)


def test_typed_cases_and_labels_outlast_a_reload_and_are_taken_away(page):
    load(page, SAMPLES / "houses.csv")
    ask(page, "cases", ["area"], outcome="price")
    page.fill('[name="case.area"]', "120")
    houses = pd.read_csv(SAMPLES / "houses.csv")
    expected = np.polyval(np.polyfit(houses.area, houses.price, 1), 120)
    expect_answer(page, f"predicted price is {expected // 1000:,.0f},")
    page.fill('[name="labels.price"]', "sale <b>price")
    page.reload()
    expect_answer(page, "predicted sale <b>price is")
    expect(page.locator('[name="case.area"]')).to_have_value("120")
    with page.expect_download() as download:
        page.click("#make-docx")
    assert download.value.suggested_filename == "houses report.docx"
    assert download.value.path().read_bytes().startswith(b"PK")


def test_a_remedy_is_one_click_and_so_is_going_back(page):
    load(page, SAMPLES / "deliveries.csv")
    ask(page, "drivers", ["km"], outcome="minutes")
    page.click("#remedy")
    expect_answer(page, "typical minutes")
    expect(page.locator("#family")).to_have_value("robust")
    page.click("#back")
    expect_answer(page, "average minutes")
    page.fill("#formula", "minutes ~ log(km)")
    expect_answer(page, "10% higher")
    page.click("#restore")
    expect(page.locator("#formula")).to_have_value("minutes ~ km")


def test_a_dropped_file_is_mended_by_a_control_and_its_columns_are_searched(page):
    text = line_data().round(2).astype(str).assign(x=lambda d: ["<5", *d.x[1:]]).to_csv(index=False)
    files = page.evaluate_handle(
        """text => {
            const files = new DataTransfer();
            files.items.add(new File([text], 'lab.csv'));
            return files;
        }""",
        text,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    page.get_by_label("Read “<5” as").fill("2.5")
    page.keyboard.press("Enter")
    expect(page.locator("#data .box")).to_have_count(0)
    page.fill("#column-search", "X")
    expect(page.locator("#columns td:visible").first).to_have_text("2.5")
    expect(page.locator("#columns th:visible")).to_have_count(1)


def test_long_work_shows_its_progress_and_is_cancelled(page, tmp_path):
    line_data(5000).to_csv(tmp_path / "long.csv", index=False)
    load(page, tmp_path / "long.csv")
    page.click("#more > summary")
    page.get_by_text("Intervals", exact=True).click()
    page.fill("#resamples", "1000000")
    ask(page, "drivers", ["x"], outcome="y")
    expect(page.locator("#working")).to_contain_text("Resampling")
    page.click("#cancel")
    expect(page.locator("[data-part=status]")).to_contain_text("was cancelled")


def test_no_control_shows_a_dropped_value_and_no_quick_click_is_lost(page):
    load(page, SAMPLES / "deliveries.csv")
    page.fill("#title", "Old")
    load(page, SAMPLES / "advertising.csv")
    expect(page.locator("#title")).to_have_value("")
    ask(page, "drivers", ["facebook"], outcome="sales")
    names = []
    page.on("download", lambda file: names.append(file.suggested_filename))
    page.fill("#title", "New")
    with page.expect_download(lambda file: file.suggested_filename.endswith(".html")) as last:
        page.click("#make-xlsx")
        page.click("#make-html")
    assert b"<title>New" in last.value.path().read_bytes()
    assert names[0] == "advertising report.xlsx"
