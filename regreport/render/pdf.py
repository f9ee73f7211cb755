"""Prints a document as a tagged PDF, through WeasyPrint or else a browser."""

import io
import logging
import re
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from threading import RLock
from typing import Any

from ..core.errors import InputError
from ..report.document import Document
from ..report.text.wording import Words
from .browser import SETTING, find_browser, print_page
from .figures import NO_FONT
from .html import page
from .scripts import fonts_for

NEEDS_AN_ENGINE = f"""PDF output needs Edge, Chrome or Chromium, or the Pango library.
Install one of the browsers, and name it in {SETTING} if it is in an unusual place. Or:
  Debian or Ubuntu  sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  Fedora            sudo dnf install pango
  macOS             brew install pango
The other formats need neither."""
_ONE_AT_A_TIME = RLock()  # WeasyPrint's fonts and its log belong to the process


@cache
def _weasyprint() -> Any:
    """None where it cannot load. It prints its own advice before it fails."""
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError:
        return None
    return weasyprint


def needed_browser() -> str | None:
    """None where WeasyPrint works."""
    with _ONE_AT_A_TIME:
        if _weasyprint():
            return None
    if browser := find_browser():
        return browser
    raise InputError(NEEDS_AN_ENGINE)


class _MissingLetters(logging.Handler):
    """WeasyPrint only logs a letter that no font has, and prints an empty box."""

    def __init__(self) -> None:
        super().__init__()
        self.found = False

    def emit(self, record: logging.LogRecord) -> None:
        self.found |= ".notdef" in str(record.msg)


def render_pdf(document: Document, words: Words) -> bytes:
    document = document.in_print
    try:
        if browser := needed_browser():
            if not fonts_for(html := page(document, words, on_screen=True))[1]:
                raise InputError(NO_FONT)
            return print_page(browser, html)
        with _ONE_AT_A_TIME:
            return _by_weasyprint(page(document, words, on_screen=False))
    except OSError as error:  # both work in a temporary folder
        raise InputError(f"Cannot make the PDF: {error.strerror}.") from None


def _by_weasyprint(html: str) -> bytes:
    # It breaks a line after the first word if just the space that ends a text would not fit.
    html = re.sub(r" (?=<(?:b|i|code)[ >])", "<span> </span>", html)
    only_embedded = _weasyprint().URLFetcher(allowed_protocols={"data"})
    source = _weasyprint().HTML(string=html, url_fetcher=only_embedded)
    logger, missing = logging.getLogger("weasyprint"), _MissingLetters()
    logger.addHandler(missing)
    try:
        content = source.write_pdf(pdf_tags=True)
    finally:
        logger.removeHandler(missing)
    if missing.found:
        raise InputError(NO_FONT)
    return content
