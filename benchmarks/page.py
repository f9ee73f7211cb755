"""How long the page takes from a change to the new page one, in a browser."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import linear_data, print_table
from playwright.sync_api import sync_playwright

from regreport.render.browser import find_browser

# The kind of question, the rows, and the choices.
CASES = {
    "drivers": ("drivers", 200, {"outcome": "y"}),
    "drivers of a yes or no": ("drivers", 200, {"outcome": "won"}),
    "groups": ("groups", 200, {"outcome": "y", "subject": "group"}),
    "a gap": ("gap", 200, {"outcome": "y", "subject": "won"}),
    "drivers, 10,000 rows": ("drivers", 10_000, {"outcome": "y"}),
    "drivers, 200,000 rows": ("drivers", 200_000, {"outcome": "y"}),
}
TICKED = ("x1", "x2", "x3")
SHOWN = "#report:not(.stale) iframe:only-child"


def seconds_to_answer(page, folder, kind, rows, chosen):
    frame = linear_data(rows, 4)
    frame = frame.assign(won=frame.y > 0.5 * frame.x0, group=np.resize([*"abc"], rows))
    frame.to_csv(path := Path(folder, "data.csv"), index=False)
    with page.expect_response("**/upload/**"):
        page.set_input_files("#upload-data", path)
    page.check(f"#kind-{kind}")
    for name, value in chosen.items():
        page.select_option(f'[name="q.{name}"]', value)
    times = []
    for name in TICKED:
        page.wait_for_timeout(2000)
        before = page.evaluate("shownAnswer") or 0
        box, start = page.locator(f'[name="q.columns"][value="{name}"]'), time.perf_counter()
        box.check()
        page.wait_for_function(
            f"() => document.querySelector('{SHOWN}')?.dataset.number > {before}"
        )
        times.append(time.perf_counter() - start)
    return f"{np.median(times):.2f}", f"{max(times):.2f}"


if __name__ == "__main__":
    command = [sys.executable, "-m", "regreport", "app", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
    ):
        try:
            page = playwright.chromium.launch(executable_path=find_browser()).new_page()
            page.goto(server.stdout.readline().strip())
            rows = ([name, *seconds_to_answer(page, folder, *case)] for name, case in CASES.items())
            print_table(["question", "median (s)", "slowest (s)"], rows)
        finally:
            server.terminate()
