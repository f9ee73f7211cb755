"""The page's guards and its state, without a browser."""

import asyncio
import html
import io
import json
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
import zipfile

import httpx
import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import SAMPLES, exit_status, line_data
from pytest import approx
from serving import serving

from regreport import InputError
from regreport.app import uploads
from regreport.app.form import OPTIONS
from regreport.core.options import fields_for

TRIAL = (SAMPLES / "trial.csv").read_bytes()


class Page:
    """Speaks to the server as the script does."""

    def __init__(self, address):
        self.url, self.token = address.split("/?token=")

    def send(self, method, path, content=None, headers=None, **query):
        params = {"token": self.token} | query
        return httpx.request(
            method,
            f"{self.url}/{path}",
            params=params,
            content=content,
            headers=headers,
            trust_env=False,
            timeout=60,
        )

    def upload(self, name, content, role="data"):
        return self.send("POST", f"upload/{role}", content, name=name)

    def set(self, change=(), **fields):
        fields = {n: x if isinstance(x, list) else [x] for n, x in dict(change, **fields).items()}
        return self.send("POST", "fields", json.dumps(fields), step="")

    def settled(self):
        while (state := self.send("GET", "state", all="").json())["progress"]:
            time.sleep(0.03)
        return state

    def answer(self):
        assert (state := self.settled())["answer"], state["parts"]["status"]
        return re.sub("<.*?>", "", self.send("GET", "report").text.split("<main>")[1])

    def made(self, format):
        self.settled()
        self.send("POST", f"do/make/{format}")
        return self.send("GET", "download/report", number=self.settled()["download"]).content


@pytest.fixture(scope="module")
def page():
    with serving() as (address, _):
        yield Page(address)


@pytest.mark.parametrize(
    "path", ["", "static/app.js", "state", "report", "download/project", "nothing"]
)
@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_a_request_without_the_token_is_refused(page, path, token):
    assert page.send("GET", path, token=token).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_host_or_site_is_refused_even_with_the_token(page, headers):
    assert page.send("POST", "do/back", headers=headers).status_code == 403


def test_the_page_loads_nothing_from_elsewhere(page):
    found = page.send("GET", "")
    assert "default-src 'none'" in found.headers["content-security-policy"]
    texts = [found.text, *(page.send("GET", f"static/app.{x}").text for x in ("js", "css"))]
    assert not re.search("https?:", "".join(texts))
    assert page.send("GET", "static/..%2Fpage.html.j2").status_code == 404


@pytest.mark.parametrize("name", ["templates", "scheduler", "predict", "logo", "data", "output"])
def test_the_browser_cannot_name_a_path_or_a_scheduler(page, name):
    assert page.set({name: str(SAMPLES)}).status_code == 400


@pytest.mark.parametrize(
    "body",
    ["[]", "{", '{"title": "x"}', '{"title": [1]}', '{"title": ["\\ud800"]}', "x" * 10**6],
    ids=range(6),
)
def test_fields_that_are_no_lists_of_text_are_refused(page, body):
    assert page.send("POST", "fields", body).status_code == 400


def test_every_other_option_has_a_control(page):
    page.upload("trial.csv", TRIAL)
    parts = "".join(page.settled()["parts"].values())
    assert {one.name for one in fields_for("fit")} - {*OPTIONS} == {
        "predict",
        "logo",
        "templates",
        "scheduler",
    }
    assert all(f'name="{name}"' in parts for name in OPTIONS)


def test_an_uploaded_project_reads_only_what_was_uploaded(page):
    project = f'data = "{(SAMPLES / "pay.csv").as_posix()}"\nformula = "salary ~ sex"\n'
    for key in ("templates", "scheduler"):
        assert f"cannot set {key}" in page.upload("p.toml", f'{project}{key} = "x"').text
    state = page.upload("p.toml", project).json()
    assert "Needs pay.csv" in state["parts"]["file"] and not page.settled()["answer"]
    page.upload("pay.csv", (SAMPLES / "pay.csv").read_bytes())
    assert "Average salary is" in page.answer()


def test_users_text_stays_text(page):
    name = '<img src=x onerror="1">'
    frame = line_data().rename(columns={"x": name}).assign(g=["</select><b>", "b'"] * 30)
    page.upload("../<i>.csv", frame.to_csv(index=False))
    page.set(
        {"q.kind": "cases", "q.outcome": "y", "q.columns": [name, "g"]},
        title="<script>",
        where="</b>",
    )
    parts = "".join(page.settled()["parts"].values())
    assert not re.search("<img|<i>|<script|</select><b>", parts) and "&lt;img" in parts


@pytest.mark.parametrize(
    ("text", "label", "rows"),
    [
        ("y,day\n" + "".join(f"{n},0{n}/03/2024\n" for n in range(1, 9)), "The day comes first", 8),
        (
            "y,x\n" + "".join(f"{n},{n}\n" for n in range(40)) + "3,tbc\n",
            "“tbc” means no value",
            41,
        ),
        (
            "n,y\n"
            + "".join(f"a{n},{100_003 * n * n + 7}\n" for n in range(9))
            + "World,20400675\n",
            "Leave out the totals",
            9,
        ),
    ],
    ids=["dates", "stray", "totals"],
)
def test_a_refusal_offers_its_ways_out(page, text, label, rows):
    parts = "".join(page.upload("d.csv", text).json()["parts"].values())
    step = re.search(f"data-step='([^']*)'>{label}", parts)[1]
    parts = page.set(json.loads(step)).json()["parts"]
    assert "box problem" not in "".join(parts.values()) and f"{rows} rows" in parts["file"]


def test_the_project_and_the_command_repeat_the_answer_and_the_project_reopens(
    page, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "orders.csv").write_bytes(data := (SAMPLES / "orders.csv").read_bytes())
    page.upload("orders.csv", data)
    asked = {
        "q.kind": "forecast",
        "q.outcome": "orders",
        "q.period": "month",
        "labels.orders": 'all "orders"',
    }
    page.set(asked, level="0.9", audit="on", text="answer=One.\n\nTwo.")
    shown = json.loads(page.made("json"))
    (tmp_path / "p.toml").write_bytes(project := page.send("GET", "download/project").content)
    (tmp_path / "new_cases.csv").write_bytes(page.send("GET", "download/cases").content)
    command = html.unescape(
        re.search("<pre.*?>(.*)</pre>", page.settled()["parts"]["command"], re.S)[1]
    )
    for arguments in (["run", "p.toml"], shlex.split(command)[1:]):
        assert exit_status(*arguments, "-o", "again.json") == 0
        assert json.loads((tmp_path / "again.json").read_bytes())["answer"] == shown["answer"]
    page.send("POST", "do/sample/pay")
    page.upload("p.toml", project)
    assert "Two." in page.answer() and json.loads(page.made("json"))["answer"] == shown["answer"]
    assert "all &#34;orders" in page.settled()["parts"]["names"]
    page.set({"q.ahead": "2"})  # so the question came back, and not only its formula
    assert "For 2025-02" in page.answer()


def test_a_slow_run_gives_way_to_a_newer_one_and_can_be_cancelled(page):
    frame = line_data(20_000)
    page.upload("d.csv", frame.to_csv(index=False))
    slow = {"q.outcome": "y", "q.columns": "x", "resamples": "1000000", "methods": "pairs_normal"}
    page.set(slow)
    time.sleep(0.5)
    page.set({"q.columns": "z", "resamples": "0", "methods": []})
    assert "Where z is" in page.answer()
    slope = json.loads(page.made("json"))["coefficients"][1]["estimate"]
    assert slope == approx(np.polyfit(frame.z, frame.y, 1)[0])
    page.set(slow)
    page.send("POST", "do/cancel")
    assert "was cancelled" in (state := page.settled())["parts"]["status"] and not state["answer"]


def test_the_options_follow_an_edited_formula_and_a_new_outcome(page):
    page.upload("d.csv", line_data().eval("won = y > 7").to_csv(index=False))
    page.set({"q.outcome": "y", "q.columns": ["x", "z", "gone"]}, resamples="0")
    assert "Together the variables" in page.answer()
    page.set(formula="won ~ x")
    assert "chance of won" in page.answer() and "logistic" in page.settled()["parts"]["command"]
    assert "won ~ x" in page.set({"q.kind": "own"}).json()["parts"]["formula"]
    page.set({"q.kind": "cases", "q.outcome": "y", "q.columns": "x", "case.x": "3"})
    assert 'name="case.z"' in page.set(formula="y ~ x + z").json()["parts"]["cases"]
    page.set({"case.z": "0"})
    assert "predicted y" in page.answer() and "family" not in page.settled()["parts"]["command"]


def test_going_back_keeps_the_title_and_a_tab_that_is_behind_takes_no_file(page):
    revision = page.send("POST", "do/sample/pay").json()["revision"]
    page.set(formula="salary ~ sex + grade")
    page.send("POST", "fields", json.dumps({"title": ["Final"]}))
    parts = page.send("POST", "do/back").json()["parts"]
    assert "tenure" in parts["formula"] and "--title Final" in parts["command"]
    assert "another tab" in page.send("POST", "do/make/html", revision=revision).text


def test_a_workbook_offers_its_sheets_and_a_mixed_column_can_be_categories(page):
    frame = line_data().assign(rooms=["0", "1", "2"] * 19 + ["3+"] * 3)
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        frame[:9].to_excel(writer, sheet_name="Notes", index=False)
        frame.to_excel(writer, sheet_name="All", index=False)
    assert ">All</button>" in page.upload("d.xlsx", book.getvalue()).json()["parts"]["file"]
    step = re.search(
        "data-step='([^']*)'>Its values", page.set(sheet="All").json()["parts"]["data"]
    )[1]
    page.set(json.loads(step) | {"q.outcome": "y", "q.columns": "rooms"}, resamples="0")
    assert "4 groups" in page.answer()


def test_a_project_that_was_edited_by_hand_opens_as_it_runs(page):
    page.upload("d.csv", line_data().eval("won = 1 * (y > 7)").to_csv(index=False))
    head = 'data = "d.csv"\nformula = "won ~ x"\nresamples = 0\n'
    page.upload("p.toml", head + '[page]\n"q.outcome" = "y"\n"q.columns" = ["x", "z"]\n')
    model = json.loads(page.made("json"))["model"]
    assert (model["formula"], model["family"]) == ("won ~ x", "linear")


def test_a_file_of_cases_is_set_aside_under_another_question(page):
    page.upload("d.csv", line_data().to_csv(index=False))
    page.set({"q.kind": "cases", "q.outcome": "y", "q.columns": "x"}, resamples="0")
    assert page.upload("new.csv", "x\n3\n", "predict").json()["view"] == "page_one"
    page.set({"q.kind": "drivers", "q.columns": "z"})
    assert (
        "Where z is" in page.answer() and "predict" not in page.send("GET", "download/project").text
    )


def test_a_reload_reads_a_file_that_was_saved_again(tmp_path):
    line_data(60).to_csv(path := tmp_path / "d.csv", index=False)
    with serving(path) as (address, _):
        (page := Page(address)).set({"q.outcome": "y", "q.columns": "x"}, resamples="0")
        assert "60 rows" in page.answer()
        line_data(70).to_csv(path, index=False)
        page.send("GET", "")
        assert "70 rows" in page.answer()


def test_groups_come_as_one_archive(page):
    page.send("POST", "do/sample/pay")
    page.set({"q.columns": "tenure"}, by="grade", resamples="0")
    assert len(zipfile.ZipFile(io.BytesIO(page.made("html"))).namelist()) == 4


def test_an_upload_past_the_limit_is_refused_whatever_it_claims(tmp_path, monkeypatch):
    async def chunks():
        for _ in range(3):
            yield b"x" * 60

    monkeypatch.setattr(uploads, "MOST_BYTES", 100)
    for claimed in (180, 0):
        with pytest.raises(InputError, match="takes a file of up to"):
            asyncio.run(uploads.Uploads(tmp_path).receive("d.csv", claimed, chunks()))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_it_listens_on_the_loopback_alone_and_leaves_nothing_behind(tmp_path, stop):
    with serving(SAMPLES / "project.toml", temporary=tmp_path) as (address, process):
        page, server = Page(address), psutil.Process(process.pid)
        assert "Facebook spend" in page.answer()
        page.upload("trial.csv", TRIAL)
        assert {one.laddr.ip for one in server.net_connections("inet")} == {"127.0.0.1"}
        children = server.children(recursive=True)
        process.send_signal(getattr(signal, stop))
        assert process.wait(20) == 0 and process.stderr.read() == ""
        assert not psutil.wait_procs(children, 1)[1] or all(
            one.status() == "zombie" for one in children if one.is_running()
        )
    assert not list(tmp_path.glob("regreport-*"))


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert exit_status("app", "--port", taken.getsockname()[1]) == 2
    assert "is in use" in capsys.readouterr().err


def test_the_other_commands_do_not_import_the_server():
    names = {"starlette", "uvicorn", "tomli_w"}
    code = f"import sys, regreport.cli, regreport.api; print({names} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
