"""Prints a document as PDF, through WeasyPrint."""

import io
import logging
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from ..core.errors import InputError
from ..report.document import Document
from ..report.wording import Words
from .html import page

NEEDS_PANGO = """PDF output needs the Pango library, which was not found. To install it:
  Debian or Ubuntu  sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  Fedora            sudo dnf install pango
  macOS             brew install pango
  Windows           install MSYS2, then run: pacman -S mingw-w64-ucrt-x86_64-pango
HTML, Word and JSON output work without it."""


def load_weasyprint() -> Any:
    try:
        # It prints its own advice before it fails.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError:
        raise InputError(NEEDS_PANGO) from None
    return weasyprint


class _MissingLetters(logging.Handler):
    """WeasyPrint only logs a letter that no font has, and prints an empty box."""

    def __init__(self) -> None:
        super().__init__()
        self.found = False

    def emit(self, record: logging.LogRecord) -> None:
        self.found |= ".notdef" in str(record.msg)


def render_pdf(document: Document, words: Words) -> bytes:
    weasyprint = load_weasyprint()
    only_embedded = weasyprint.URLFetcher(allowed_protocols={"data"})
    source = weasyprint.HTML(
        string=page(document, words, on_screen=False), url_fetcher=only_embedded
    )
    logger, missing = logging.getLogger("weasyprint"), _MissingLetters()
    logger.addHandler(missing)
    try:
        content = source.write_pdf()
    except OSError as error:  # it unpacks the fonts into a temporary folder
        raise InputError(
            f"Cannot make the PDF: {error.strerror}, in the temporary folder."
        ) from None
    finally:
        logger.removeHandler(missing)
    if missing.found:
        raise InputError(
            "No installed font has all of the report's letters, so the PDF would show empty boxes. "
            "Install a font for the script (on Debian or Ubuntu: fonts-noto-cjk or fonts-noto), "
            "or write HTML or Word."
        )
    return content
