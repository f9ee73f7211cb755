"""Prints a page as PDF through an installed Edge, Chrome or Chromium."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ..core.errors import InputError, quoted

SETTING = "REGREPORT_BROWSER"
SECONDS = 120
SECONDS_TO_RELAUNCH = 10  # after its exit, for a copy of it to show up
_PROGRAMS = (
    "msedge", "microsoft-edge", "google-chrome", "google-chrome-stable", "chrome", "chromium",
    "chromium-browser",
)  # fmt: skip
_PLACES = (
    *(
        rf"%{folder}%\{maker}\Application\{program}.exe"
        for maker, program in ((r"Microsoft\Edge", "msedge"), (r"Google\Chrome", "chrome"))
        for folder in ("ProgramFiles(x86)", "ProgramFiles", "LocalAppData")
    ),
    *(
        f"{folder}/{name}.app/Contents/MacOS/{name}"
        for name in ("Google Chrome", "Microsoft Edge", "Chromium")
        for folder in ("/Applications", "$HOME/Applications")
    ),
)
_FLAGS = (
    "--headless", "--no-pdf-header-footer", "--generate-pdf-document-outline", "--no-first-run",
    "--disable-extensions", "--disable-gpu", "--disable-background-networking",
    "--use-mock-keychain", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
    "--do-not-de-elevate", "--edge-skip-compat-layer-relaunch",
)  # fmt: skip
# It comes first, so that no template can loosen it. A browser cannot number the contents.
_PREFACE = """<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy"
content="default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'">
<style>nav { display: none }</style>"""


def find_browser() -> str | None:
    if given := os.environ.get(SETTING):
        if found := shutil.which(given):
            return found
        raise InputError(f"{SETTING} names {quoted(given, 200)}, which is not a program.")
    places = map(os.path.expandvars, _PLACES)
    return next(filter(None, map(shutil.which, (*_PROGRAMS, *places))), None)


def print_page(browser: str, html: str) -> bytes:
    # The policy does not stop a refresh. Spelled so, the word is still text, but no attribute.
    html = re.sub("(?i)(?<=http)-(?=equiv)", "&#45;", html)
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom its sandbox cannot start
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        page, result = Path(name, "report.html"), Path(name, "report.pdf")
        page.write_text(_PREFACE + html, encoding="utf-8")
        own = [f"--user-data-dir={Path(name, 'profile')}", f"--print-to-pdf={result}"]
        quiet = subprocess.DEVNULL
        command = [browser, *_FLAGS, *["--no-sandbox"] * is_root, *own, page.as_uri()]
        process = psutil.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
        try:
            return _await_pdf(result, process)
        except TimeoutError as reason:
            advice = f"Name another browser in {SETTING}."
            raise InputError(f"{quoted(browser, 200)} {reason}. {advice}") from None
        finally:
            _end(process, name)


def _await_pdf(result: Path, process: psutil.Popen) -> bytes:
    """The file decides: a browser may linger after it, or exit and leave the work to a copy."""
    start = last_seen = time.monotonic()
    while (now := time.monotonic()) < start + SECONDS:
        status = process.poll()
        with suppress(OSError):  # it is not there yet, or still locked
            if (content := result.read_bytes()).rstrip().endswith(b"%%EOF"):
                return content
        if status is None or _working_in(str(result.parent)):
            last_seen = now
        elif status or now > last_seen + SECONDS_TO_RELAUNCH:
            raise TimeoutError("wrote no PDF")
        time.sleep(0.05)
    raise TimeoutError(f"did not finish in {SECONDS} seconds")


def _working_in(folder: str) -> list[psutil.Process]:
    """The throw-away folder's name tells this browser's processes from the user's own."""
    everything = psutil.process_iter(["cmdline"])
    return [one for one in everything if folder in " ".join(one.info["cmdline"] or ())]


def _end(process: psutil.Popen, folder: str) -> None:
    family = [process, *_working_in(folder)]
    for parent in family.copy():
        with suppress(psutil.Error):
            family += parent.children(recursive=True)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    process.wait()
    psutil.wait_procs(_working_in(folder), timeout=2)  # so that the folder can be removed
