"""Draws a panel to SVG or PNG, leaving the caller's matplotlib settings alone."""

import io
import re
import warnings
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any

from ..core.errors import InputError
from ..report.charts.canvas import Canvas
from ..report.charts.colours import INK, MUTED, RULE
from ..report.document import Panel
from .scripts import OWN_FONT, fonts_for, left_to_right

TEXT_WIDTH = 6.7  # inches
FONT = "Regreport Sans"
NO_FONT = (
    "No installed font has all of the report's letters, so it would show empty boxes. Install a "
    "font for the script (on Debian or Ubuntu: fonts-noto-cjk or fonts-noto), or write HTML."
)
_ONE_AT_A_TIME = Lock()  # matplotlib's settings belong to the process
_STYLE = {
    "font.size": 7.5, "text.color": INK, "text.parse_math": False, "axes.labelcolor": INK,
    "axes.edgecolor": MUTED, "axes.linewidth": 0.6, "axes.spines.top": False,
    "axes.spines.right": False, "axes.axisbelow": True, "grid.color": RULE, "grid.linewidth": 0.5,
    "xtick.color": MUTED, "ytick.color": MUTED, "xtick.major.size": 2.5, "ytick.major.size": 2.5,
    "xtick.major.width": 0.6, "ytick.major.width": 0.6, "legend.frameon": False,
    "svg.fonttype": "none", "svg.hashsalt": "regreport", "path.simplify": False, "path.snap": False,
}  # fmt: skip


def lines_of(panels: Sequence[Panel]) -> list[list[Panel]]:
    lines: list[list[Panel]] = []
    for panel in panels:
        if not lines or sum(other.width for other in lines[-1]) + panel.width > 1.001:
            lines.append([])
        lines[-1].append(panel)
    return lines


@cache
def _register(path: str) -> str:
    from matplotlib.font_manager import fontManager, get_font

    fontManager.addfont(path)
    return get_font(path).family_name


def _choose_fonts(texts: Sequence[Any]) -> bool:
    """Gives the texts installed fonts for the letters that ours lacks. False if none has some."""
    paths, is_whole = fonts_for("".join(text.get_text() for text in texts))
    families = [FONT, *map(_register, paths)]
    for text in texts if families[1:] else []:
        text.set(text=left_to_right(text.get_text()), fontfamily=families)
    return is_whole


def _drawn(panel: Panel, accent: str, **saving: Any) -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    with _ONE_AT_A_TIME:
        style = _STYLE | {"font.family": [_register(OWN_FONT)]}
        with matplotlib.style.context(style, after_reset=True), warnings.catch_warnings():
            # In an SVG the viewer's own fonts supply the missing letters.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure((panel.width * TEXT_WIDTH, panel.height))
            panel.draw(Canvas(figure, accent))
            if not _choose_fonts(figure.findobj(Text)) and saving["format"] == "png":
                raise InputError(NO_FONT)
            figure.savefig(buffer := io.BytesIO(), **saving)
    return buffer.getvalue()


def as_png(panel: Panel, accent: str) -> bytes:
    return _drawn(panel, accent, format="png", dpi=300, metadata={"Software": None})


def as_svg(panel: Panel, accent: str) -> str:
    blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    svg = _drawn(panel, accent, format="svg", dpi=170, transparent=True, metadata=blank).decode()
    # The same bytes whatever fonts this machine has.
    svg = re.sub(rf"(?<=; font-family: )'{FONT}'[^;\"]*", f"'{FONT}', sans-serif", svg)
    return svg[svg.index("<svg") :]
