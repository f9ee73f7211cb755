"""Charts of estimates with intervals, one to a line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.text_width import text_width
from ...results.intervals import Interval
from ..document import Text
from .canvas import Canvas
from .colours import DOTS, INK, MUTED, STATUS, blend, tint
from .drawing import fitted_text, number_ticks, zero_line


@dataclass(frozen=True)
class Line:
    label: Text
    estimate: float
    lower: float = np.nan
    upper: float = np.nan
    is_marked: bool = True
    is_open: bool = False
    status: str = ""  # whose colour it takes


def line_of(label: Text, interval: Interval, neutral: float | None = None) -> Line:
    """The interval's line, whose dot is open where it holds the `neutral` value."""
    is_open = neutral is not None and interval.lower <= neutral <= interval.upper
    return Line(label, interval.estimate, interval.lower, interval.upper, is_open=is_open)


def height_for(lines: int, each: float = 0.19) -> float:
    return 0.55 + each * lines


def labelled_axes(canvas: Canvas, labels: Sequence[Text], right: float = 0.2) -> Any:
    is_roomy = canvas.figure.get_figheight() > height_for(len(labels), 0.24)
    names = [fitted_text(label, 0.47 * canvas.width, 1 + is_roomy) for label in labels]
    axes = canvas.axes(left=max(map(text_width, names)) + 0.14, right=right, top=0.05)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", labelcolor=INK)
    return _by_line(axes, len(names))


def _by_line(axes: Any, count: int) -> Any:
    axes.set_ylim(count - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return axes


def draw_lines(canvas: Canvas, axes: Any, lines: Sequence[Line], name: Text) -> None:
    colours = [
        STATUS.get(line.status) or (canvas.accent if line.is_marked else DOTS) for line in lines
    ]
    for colour in sorted(dict.fromkeys(colours), key=lambda colour: colour != DOTS):
        alike = [(at, line) for at, line in enumerate(lines) if colours[at] == colour]
        x = [value for _, line in alike for value in (line.lower, line.upper, np.nan)]
        y = np.repeat([at for at, _ in alike], 3)
        axes.plot(x, y, color=colour, lw=1.2 if colour == DOTS else 1.8, solid_capstyle="butt")
        for is_open in (False, True):
            if spots := [(line.estimate, at) for at, line in alike if line.is_open == is_open]:
                face = "white" if is_open else colour
                axes.plot(*np.array(spots).T, "o", ms=4.6, color=colour, mfc=face, mew=1.1)
    width = axes.get_position().width * canvas.width
    number_ticks(axes.xaxis, int(np.clip(width * 1.9, 3, 8)))
    # A long name may run on under the labels.
    name = fitted_text(name, axes.get_position().x1 * canvas.width - 0.1)
    axes.set_xlabel(name, loc="right" if text_width(name) > width + 0.2 else "center")


def forest(
    canvas: Canvas,
    lines: Sequence[Line],
    name: Text,
    reference: float | None = 0,
    limits: tuple[float, float] | None = None,
) -> None:
    axes = labelled_axes(canvas, [line.label for line in lines])
    if reference is not None:
        zero_line(axes, vertical=True, at=reference)
    if limits:
        axes.set_xlim(limits)
    draw_lines(canvas, axes, lines, name)


def on_bars(
    canvas: Canvas, lines: Sequence[Line], bars: Sequence[tuple[float, float]], name: Text
) -> None:
    """Each line lies on a pale bar: a share from zero, or the range of single cases."""
    axes = labelled_axes(canvas, [line.label for line in lines])
    starts, ends = np.array(bars).T
    axes.use_sticky_edges = not starts.any()
    colour = blend(canvas.accent, "#ffffff", 0.8)
    if np.isfinite(bars).all():
        axes.barh(range(len(lines)), ends - starts, 0.55, starts, color=colour)
    draw_lines(canvas, axes, lines, name)


def against_band(canvas: Canvas, lines: Sequence[Line], name: Text) -> None:
    """The first line's interval runs behind the others."""
    axes = labelled_axes(canvas, [line.label for line in lines])
    if np.isfinite(lines[0].lower):
        axes.axvspan(lines[0].lower, lines[0].upper, color=tint(canvas.accent), lw=0, zorder=0)
    axes.use_sticky_edges = False
    draw_lines(canvas, axes, lines, name)


def comparison(
    canvas: Canvas,
    lines: Sequence[Line],
    name: Text,
    coverage: Sequence[Line],
    level: float,
    label: Text,
) -> None:
    """Intervals by method, and beside them each method's coverage."""
    axes = labelled_axes(canvas, [line.label for line in lines], 1.45 if coverage else 0.2)
    ends = [end for line in lines for end in (line.lower, line.upper) if np.isfinite(end)]
    if ends and min(ends) - np.ptp(ends) / 2 < 0 < max(ends) + np.ptp(ends) / 2:
        zero_line(axes, vertical=True)
    draw_lines(canvas, axes, lines, name)
    if coverage:
        beside = _by_line(canvas.axes(left=canvas.width - 1.2, right=0.15, top=0.05), len(lines))
        beside.set_yticks([])
        zero_line(beside, vertical=True, at=100 * level)
        lowest = np.nanmin([100 * level - 6, *(line.lower - 1 for line in coverage)])
        beside.set_xlim(lowest, 100.6)
        draw_lines(canvas, beside, coverage, label)


def histogram(canvas: Canvas, values: Array, line: Line) -> None:
    axes = canvas.axes(left=0.2, right=0.2, top=0.05)
    values = values[np.isfinite(values)]
    low, high = np.quantile(values, [0.002, 0.998])
    bins = int(np.clip(np.sqrt(len(values)), 5, 12 * canvas.width))
    if high - low < 1e-9 * max(abs(low), 1e-200):
        low, high = low - (abs(low) or 1) / 10, high + (abs(low) or 1) / 10
    counts, edges = np.histogram(values, bins, (low, high) if len(values) > 100 else None)
    axes.stairs(
        counts / counts.max(), edges, fill=True, color=blend(canvas.accent, "#ffffff", 0.68)
    )
    axes.plot([line.estimate] * 2, [-0.07, 1.03], color=INK, lw=0.9)
    axes.plot(
        [line.lower, line.upper], [-0.07] * 2, color=canvas.accent, lw=2.2, solid_capstyle="butt"
    )
    axes.set(ylim=(-0.15, 1.05), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_color(MUTED)
    number_ticks(axes.xaxis, int(np.clip(canvas.width * 1.7, 3, 8)))
    axes.set_xlabel(fitted_text(line.label, canvas.width - 0.3))
