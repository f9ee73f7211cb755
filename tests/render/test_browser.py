"""The PDF where WeasyPrint cannot load."""

import builtins
import contextlib
import shutil
import socket
import sys

import psutil
import pypdf
import pytest
from helpers import line_data

import regreport
from regreport.render import browser, pdf

needs_browser = pytest.mark.skipif(not browser.find_browser(), reason="needs Chromium")


@pytest.fixture(autouse=True)
def without_pango(monkeypatch):
    def importing(name, *arguments, real=builtins.__import__, **keywords):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", importing)
    monkeypatch.setattr(pdf, "_weasyprint", pdf._weasyprint.__wrapped__)


def printed(tmp_path, **options):
    report = regreport.analyze(line_data(), "y ~ x", resamples=0, **options)
    return pypdf.PdfReader(report.save(tmp_path / "r.pdf")[0])


@needs_browser
def test_the_same_page_is_printed(tmp_path):
    file = printed(tmp_path, paper="letter")
    first = file.pages[0].extract_text()
    assert "The answer holds up" in first and "Trust card" not in first and "file:" not in first
    assert file.pages[0].mediabox.width == 612 and "/StructTreeRoot" in file.root_object


@needs_browser
def test_a_template_loads_nothing_and_runs_nothing(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("SECRET")
    (folder := tmp_path / "own").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        (folder / "page.html.j2").write_text(
            f'<meta HTTP-EQUIV="refresh" content="0;url={secret.as_uri()}">'
            f'<link rel="preconnect" href="{address}"><link rel="stylesheet" href="{address}">'
            f'<p>http-equiv</p><iframe src="{secret.as_uri()}"></iframe><img src="{address}">'
            '<script>document.write("RAN")</script>'
        )
        assert printed(tmp_path, templates=folder).pages[0].extract_text().strip() == "http-equiv"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


WRITES = """for a; do case $a in --print-to-pdf=*) out=${a#*=};; esac; done
write() { printf '%%PDF-1.4' > "$out"; sleep 0.2; printf ' %%%%EOF' >> "$out"; }
linger() { sleep 60 & echo $! > "$0.child"; wait; }
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("uses a shell script")

    def install(script):
        (program := tmp_path / "browser").write_text(f"#!/bin/sh\n{WRITES}{script}")
        program.chmod(0o700)
        monkeypatch.setenv(browser.SETTING, str(program))
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
        return program

    return install


@pytest.mark.parametrize(
    ("script", "words"), [("exec sleep 9", "did not finish"), ("", "no PDF"), ("exit 1", "no PDF")]
)
def test_a_browser_that_fails_leaves_nothing(script, words, stand_in, tmp_path, monkeypatch):
    program = stand_in(script)
    monkeypatch.setattr(browser, "SECONDS", 1.5)
    monkeypatch.setattr(browser, "SECONDS_TO_RELAUNCH", 0.1)
    with pytest.raises(regreport.InputError, match=words):
        printed(tmp_path)
    assert list(tmp_path.iterdir()) == [program]


@pytest.mark.parametrize(
    "script",
    ["write & linger", "(sleep 0.5; write & linger) & exit 0"],
    ids=["lingers", "relaunches"],
)
def test_the_file_ends_the_printing_and_the_browser(script, stand_in, tmp_path):
    assert browser.print_page(str(stand_in(script)), "") == b"%PDF-1.4 %%EOF"
    with contextlib.suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "browser.child").read_text()))
        assert child.status() == psutil.STATUS_ZOMBIE


def test_a_letter_that_no_font_has_is_refused(stand_in, tmp_path):
    stand_in("write")
    with pytest.raises(regreport.InputError, match="No installed font"):
        printed(tmp_path, title="\U00013001\U00016a40\U0001b170")


def test_without_either_engine_the_message_names_both(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(regreport.InputError, match="Edge, Chrome or Chromium, or the Pango"):
        printed(tmp_path)
