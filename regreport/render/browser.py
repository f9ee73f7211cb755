"""Prints a page as PDF through an installed Edge, Chrome or Chromium."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..core.errors import InputError, quoted

SETTING = "REGREPORT_BROWSER"
SECONDS = 120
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
        try:
            subprocess.run(
                [browser, *_FLAGS, *["--no-sandbox"] * is_root, *own, page.as_uri()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            reason = f"did not finish in {SECONDS} seconds"
        else:
            if result.exists() and (content := result.read_bytes()).rstrip().endswith(b"%%EOF"):
                return content
            reason = "wrote no PDF"
    raise InputError(f"{quoted(browser, 200)} {reason}. Name another browser in {SETTING}.")
