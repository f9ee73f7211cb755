"""The PDF where WeasyPrint cannot load."""

import builtins
import shutil
import socket
import sys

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


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
@pytest.mark.parametrize(("script", "words"), [("exec sleep 9", "did not finish"), ("", "no PDF")])
def test_a_browser_that_fails_leaves_nothing(script, words, tmp_path, monkeypatch):
    (program := tmp_path / "browser").write_text(f"#!/bin/sh\n{script}")
    program.chmod(0o700)
    monkeypatch.setenv(browser.SETTING, str(program))
    monkeypatch.setattr(browser, "SECONDS", 0.5)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(regreport.InputError, match=words):
        printed(tmp_path)
    assert list(tmp_path.iterdir()) == [program]


def test_without_either_engine_the_message_names_both(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(regreport.InputError, match="Edge, Chrome or Chromium, or the Pango"):
        printed(tmp_path)
