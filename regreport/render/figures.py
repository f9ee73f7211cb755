"""Draws a panel to SVG or PNG, leaving the caller's matplotlib settings alone."""

import io
import re
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..report.charts.canvas import Canvas
from ..report.charts.colours import INK, MUTED, RULE
from ..report.document import Panel
from ..report.wording import BUILT_IN

TEXT_WIDTH = 6.7  # inches
FONT = "Regreport Sans"
_FALLBACKS = ("Noto Sans CJK KR", "Noto Sans CJK JP", "Apple SD Gothic Neo", "Malgun Gothic")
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
def _font_families() -> list[str]:
    from matplotlib.font_manager import fontManager

    for path in (BUILT_IN / "fonts").glob("*.otf"):
        fontManager.addfont(path)
    installed = set(fontManager.get_font_names())
    return [FONT, *[name for name in _FALLBACKS if name in installed][:1], "DejaVu Sans"]


def _drawn(panel: Panel, accent: str, **saving: Any) -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure

    style = _STYLE | {"font.family": _font_families()}
    with matplotlib.style.context(style, after_reset=True), warnings.catch_warnings():
        # In an SVG the viewer's own fonts supply the missing letters.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((panel.width * TEXT_WIDTH, panel.height))
        panel.draw(Canvas(figure, accent))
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
