"""Prints a document as one HTML file that loads nothing."""

import re
from base64 import b64encode

from ..report.charts.colours import tint
from ..report.document import Document, Panel, plain
from ..report.text.wording import BUILT_IN, Words
from .figures import FONT, as_png, as_svg, lines_of
from .numerals import fitting_size, lined_up, text_of
from .scripts import JOINED, left_to_right

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_LONG_WORD = re.compile(r"[^\s-]{25}")  # the only kind that may break, to keep a table on the page
_CODE = re.compile("(<pre>.*?</pre>|<style>.*?</style>)", re.DOTALL)


def data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def _font(name: str) -> str:
    return data_address((BUILT_IN / "fonts" / name).read_bytes(), f"font/{name.split('.')[-1]}")


def page(document: Document, words: Words, on_screen: bool) -> str:
    look = document.look
    # A browser keeps an image apart from the page's fonts, so each chart carries a small one.
    face = f'@font-face{{font-family:"{FONT}";src:url({_font("sans-charts.woff2")})}}'

    def image_of(panel: Panel) -> str:
        svg = _CONTROL.sub(" ", as_svg(panel, look.accent))
        if JOINED.search(svg) and not on_screen:  # WeasyPrint sets an SVG's letters one by one
            return data_address(as_png(panel, look.accent), "image/png")
        svg = svg.replace("</style>", f"{face}</style>", 1) if on_screen else svg
        return data_address(svg.encode(), "image/svg+xml")

    context = {
        "document": document,
        "on_screen": on_screen,
        "fonts": {400: _font("sans-regular.otf"), 600: _font("sans-semibold.otf")},
        "logo": look.logo and data_address(look.logo.png, "image/png"),
        "tint": tint(look.accent),
        "label": words.label,
        "plain": plain,
        "kind_of": lambda block: type(block).__name__,
        "fitting_size": fitting_size,
        "lined_up": lined_up,
        "has_long_word": lambda text: bool(_LONG_WORD.search(plain(text_of(text)))),
        "lines_of": lines_of,
        "image_of": image_of,
    }
    html = words.guarded(lambda: words.pages.get_template("page.html.j2").render(context))
    # Code is to be copied, so it gets no unseen marks.
    parts = _CODE.split(_CONTROL.sub(" ", html))
    return "".join(part if at % 2 else left_to_right(part) for at, part in enumerate(parts))


def render_html(document: Document, words: Words) -> bytes:
    return page(document, words, on_screen=True).encode()
