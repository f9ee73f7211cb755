"""The fit over the data: curves along a number, and means by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...effects.covariates import Covariate
from ...effects.curves import Curve
from ...effects.scales import Scale
from ..document import Text
from ..level_order import by_number
from . import drawing
from .canvas import Canvas
from .colours import DOTS, INK, blend

WIDE_RANGE = 40  # largest over smallest: beyond it, a logged variable gets a log axis


@dataclass(frozen=True)
class FitChart:
    covariate: Covariate
    curves: Sequence[Curve]
    scale: Scale
    residuals: Array  # on the response's scale, without weights; for counts, as ratios
    weights: Array  # of the rows in a bin
    x_name: Text
    y_name: Text
    legend: Text = ""
    fan: Array | None = None  # resampled versions of the one curve
    follow_dots: bool = False
    log_x: bool = False

    def draw(self, canvas: Canvas) -> None:
        is_grouped = len(self.curves) > 1
        is_factor, show = self.covariate.has_groups, self.covariate.column.show
        levels = np.unique(np.concatenate([curve.x for curve in self.curves]))
        levels = levels[by_number(list(map(show, levels)))] if is_factor else levels
        room = (canvas.width - 0.8) / max(len(levels), 1) - 0.06
        words = [word for x in levels[: len(levels) * is_factor] for word in show(x).split()]
        is_slanted = max(map(drawing.text_width, words), default=0) > room
        bottom = 0.8 if is_slanted else 0.54 if is_factor else 0.42
        axes = canvas.axes(top=0.26 if is_grouped else 0.1, bottom=bottom)
        for index, curve in enumerate(self.curves):
            colour = drawing.colours(canvas)[index]
            dot_colour = blend(colour, "#ffffff", 0.35) if is_grouped else DOTS
            if len(curve.x) and is_factor:
                self._means(axes, curve, levels, index, colour, dot_colour)
            elif len(curve.x):
                self._curve(axes, curve, index, colour, dot_colour)
        if is_factor:
            size = (0.85, 1) if is_slanted else (room, 2)
            slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
            names = [drawing.fitted_text(show(code), *size) for code in levels]
            axes.set_xticks(range(len(levels)), names, **slant)
            axes.tick_params(axis="x", labelcolor=INK, length=0)
            axes.set_xlim(-0.55, len(levels) - 0.45)
        low, high = axes.dataLim.intervaly
        if self.scale.kind == "log" and high > WIDE_RANGE * low > 0:
            axes.set_yscale("log")
        if self.log_x:
            axes.set_xscale("log")
        is_date = self.covariate.column.kind == "date"
        drawing.finish(canvas, axes, self.x_name, self.y_name, is_date, x_ticks=not is_factor)
        if is_grouped and len(levels):
            drawing.legend_above(canvas, axes, self.legend)

    def _partial(self, curve: Curve) -> tuple[Array, Array]:
        x = self.covariate.column.values[curve.rows]
        combine = np.multiply if self.scale.kind == "count" else np.add
        return x, combine(np.interp(x, curve.x, curve.mean), self.residuals[curve.rows])

    def _shown(self, values: Array) -> Array:
        return self.scale.original(values)

    def _curve(self, axes: Any, curve: Curve, index: int, colour: str, dot_colour: str) -> None:
        x, y = self._partial(curve)
        if self.scale.is_binned:
            x, y = _binned(x, y, self.weights[curve.rows])
            y = y.clip(0, 1) if self.scale.kind == "chance" else y
        drawing.dots(axes, x, self._shown(y), dot_colour)
        if (
            self.follow_dots
            and len(self.curves) == 1
            and len(curve.x) > 2
            and not self.scale.is_binned
        ):
            grid, trend = drawing.smooth(np.log(x) if self.log_x else x, y)
            grid = np.exp(grid) if self.log_x else grid
            axes.plot(grid, self._shown(trend), color=INK, lw=0.8, ls=(0, (3, 2)), zorder=4)
        if self.fan is not None:
            axes.plot(curve.x, self._shown(self.fan), color=colour, lw=0.5, alpha=0.13, zorder=2)
        else:
            ends = self._shown(curve.lower), self._shown(curve.upper)
            axes.fill_between(curve.x, *ends, color=colour, alpha=0.16, lw=0, zorder=2)
        style = drawing.LINE_STYLES[index]
        axes.plot(
            curve.x,
            self._shown(curve.mean),
            color=colour,
            lw=1.7,
            ls=style,
            zorder=3,
            label=f" {curve.group}",
        )

    def _means(
        self, axes: Any, curve: Curve, levels: Array, index: int, colour: str, dot_colour: str
    ) -> None:
        room = 0.7 / len(self.curves)
        shift = room * (index - (len(self.curves) - 1) / 2)
        x, y = self._partial(curve)
        if not self.scale.is_binned:
            shown = np.isin(x, curve.x)
            spots = _places(levels, x[shown]) + drawing.jitter(shown.sum(), room / 2)
            drawing.dots(axes, spots + shift, self._shown(y[shown]), dot_colour)
        places = _places(levels, curve.x) + shift
        ends = np.column_stack([curve.lower, curve.upper, np.full(len(places), np.nan)]).ravel()
        axes.plot(np.repeat(places, 3), self._shown(ends), color=colour, lw=1.8, zorder=3)
        axes.plot(
            places, self._shown(curve.mean), drawing.MARKERS[index], color=colour, ms=6.5,
            mec="white", mew=0.7, zorder=4, label=f" {curve.group}",
        )  # fmt: skip


def _places(levels: Array, values: Array) -> Array:
    order = np.argsort(levels)
    return order[np.searchsorted(levels, values, sorter=order)]


def _binned(x: Array, y: Array, weights: Array) -> tuple[Array, Array]:
    """Single outcomes and small counts show nothing, but their average among neighbours does."""
    count = int(np.clip(max(len(x), weights.sum()) / 25, 3, 20))
    edges = np.quantile(x, np.linspace(0, 1, count + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, x) + (x > x.min()), return_inverse=True)[1]
    x, y = (np.bincount(bins, weights * values) / np.bincount(bins, weights) for values in (x, y))
    return x, y
