"""The fit over the data: curves along a number, and means by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.level_order import by_number
from ...core.text_width import text_width
from ...results.estimands import Variable
from ...results.exhibits import WIDE_RANGE, Curve
from ...results.intervals import Interval
from ..document import Text
from . import drawing
from .canvas import Canvas
from .colours import DOTS, INK, blend


@dataclass(frozen=True)
class FitChart:
    variable: Variable  # with the labels of its levels
    curves: Sequence[Curve]
    groups: Sequence[str]  # the name of each curve
    x_name: Text
    y_name: Text
    legend: Text
    log_x: bool
    may_log_y: bool
    marks: Sequence[tuple[float, Interval]] = ()  # responses, each with the value read off for it

    def draw(self, canvas: Canvas) -> None:
        is_grouped = len(self.curves) > 1
        is_factor, show = self.variable.has_groups, self.variable.show
        levels = np.unique(np.concatenate([curve.x for curve in self.curves]))
        levels = levels[by_number(list(map(show, levels)))] if is_factor else levels
        room = (canvas.width - 0.8) / max(len(levels), 1) - 0.06
        words = [word for x in levels for word in show(x).split()] if is_factor else []
        is_slanted = max(map(text_width, words), default=0) > room
        bottom = 0.8 if is_slanted else 0.54 if is_factor else 0.42
        axes = canvas.axes(top=0.26 if is_grouped else 0.1, bottom=bottom)
        for index, curve in enumerate(self.curves):
            colour = drawing.colours(canvas)[index]
            dot_colour = blend(colour, "#ffffff", 0.35) if is_grouped else DOTS
            if len(curve.x) and is_factor:
                self._means(axes, curve, levels, index, colour, dot_colour)
            elif len(curve.x):
                self._curve(axes, curve, index, colour, dot_colour)
        self._read_off(axes)
        if is_factor:
            size = (0.85, 1) if is_slanted else (room, 2)
            slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
            names = [drawing.fitted_text(show(code), *size) for code in levels]
            axes.set_xticks(range(len(levels)), names, **slant)
            axes.tick_params(axis="x", labelcolor=INK, length=0)
            axes.set_xlim(-0.55, len(levels) - 0.45)
        low, high = axes.dataLim.intervaly
        if self.may_log_y and high > WIDE_RANGE * low > 0:
            axes.set_yscale("log")
        if self.log_x:
            axes.set_xscale("log")
        is_date = self.variable.kind == "date"
        drawing.finish(canvas, axes, self.x_name, self.y_name, is_date, x_ticks=not is_factor)
        if is_grouped and len(levels):
            drawing.legend_above(canvas, axes, self.legend)

    def _read_off(self, axes: Any) -> None:
        left, bottom = axes.dataLim.min
        for y, found in self.marks:
            x, ends = found.estimate, [found.lower, found.upper]
            axes.plot([left, x, x], [y, y, bottom], color=INK, lw=0.7, ls=(0, (3, 2)), zorder=4)
            axes.plot(ends, [y, y], color=INK, lw=2.2, solid_capstyle="butt", zorder=5)
            axes.plot(x, y, "o", color=INK, ms=5, mec="white", mew=0.7, zorder=6)

    def _curve(self, axes: Any, curve: Curve, index: int, colour: str, dot_colour: str) -> None:
        drawing.dots(axes, *curve.dots, dot_colour)
        if curve.trend:
            axes.plot(*curve.trend, color=INK, lw=0.8, ls=(0, (3, 2)), zorder=4)
        if curve.fan is not None:
            axes.plot(curve.x, curve.fan, color=colour, lw=0.5, alpha=0.13, zorder=2)
        else:
            axes.fill_between(
                curve.x, curve.lower, curve.upper, color=colour, alpha=0.16, lw=0, zorder=2
            )
        style, label = drawing.LINE_STYLES[index], f" {self.groups[index]}"
        axes.plot(curve.x, curve.mean, color=colour, lw=1.7, ls=style, zorder=3, label=label)

    def _means(
        self, axes: Any, curve: Curve, levels: Array, index: int, colour: str, dot_colour: str
    ) -> None:
        room = 0.7 / len(self.curves)
        shift = room * (index - (len(self.curves) - 1) / 2)
        x, y = curve.dots
        if len(x):
            shown = np.isin(x, curve.x)
            spots = _places(levels, x[shown]) + drawing.jitter(shown.sum(), room / 2)
            drawing.dots(axes, spots + shift, y[shown], dot_colour)
        places = _places(levels, curve.x) + shift
        ends = np.column_stack([curve.lower, curve.upper, np.full(len(places), np.nan)]).ravel()
        axes.plot(np.repeat(places, 3), ends, color=colour, lw=1.8, zorder=3)
        axes.plot(
            places, curve.mean, drawing.MARKERS[index], color=colour, ms=6.5,
            mec="white", mew=0.7, zorder=4, label=f" {self.groups[index]}",
        )  # fmt: skip


def _places(levels: Array, values: Array) -> Array:
    order = np.argsort(levels)
    return order[np.searchsorted(levels, values, sorter=order)]
