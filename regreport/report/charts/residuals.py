"""The diagnostic plots."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv, ndtri, pdtr

from ...core.arrays import Array, evenly_spread
from ...diagnostics.checks.classification import Classification, binned
from ...diagnostics.checks.influence import Influence
from ...model.fit import Fit
from . import drawing
from .canvas import Canvas
from .colours import INK, MUTED, blend

NAMED_ROWS = 3


@dataclass(frozen=True)
class Diagnostics:
    fit: Fit
    influence: Influence
    classification: Classification | None
    label: Callable[[str], str]

    @property
    def _standardised(self) -> Array:
        fit = self.fit
        if fit.set_aside is not None:
            return fit.own_residuals / fit.scale
        return self.influence.standardised * np.sqrt(fit.counts / fit.design.rows.stands_for)

    def _finish(self, canvas: Canvas, axes: Any, x: str, y: str) -> None:
        drawing.finish(canvas, axes, self.label(x), self.label(y))

    def _with_trend(self, canvas: Canvas, y: Array, name: str) -> Any:
        axes = canvas.axes()
        drawing.dots(axes, self.fit.fitted, y)
        aside: Any = [] if self.fit.set_aside is None else self.fit.set_aside
        bulk = (np.delete(values, aside) for values in (self.fit.fitted, y))
        axes.plot(*drawing.smooth(*bulk), color=canvas.accent, lw=1.5)
        self._finish(canvas, axes, "axis.fitted", name)
        return axes

    def residuals(self, canvas: Canvas) -> None:
        drawing.zero_line(self._with_trend(canvas, self.fit.own_residuals, "axis.residual"))

    def scale(self, canvas: Canvas) -> None:
        self._with_trend(canvas, np.sqrt(np.abs(self._standardised)), "axis.root")

    def qq(self, canvas: Canvas) -> None:
        axes = canvas.axes()
        values = self._standardised[self.fit.informative]
        values.sort()
        count = len(values)
        expected = ndtri((np.arange(count) + 0.5) / count)
        # Even steps along the axis, which keep the tails whole.
        steps = np.unique(np.searchsorted(expected, np.linspace(expected[0], expected[-1], 600)))
        shown = np.arange(count) if count <= 600 else steps.clip(0, count - 1)
        at = np.unique(np.r_[shown[:5], shown[evenly_spread(len(shown), 60)], shown[-5:]])
        low, high = (ndtri(betaincinv(at + 1, count - at, tail)) for tail in (0.025, 0.975))
        axes.fill_between(expected[at], low, high, color=canvas.accent, alpha=0.14, lw=0)
        axes.plot(expected[[0, -1]], expected[[0, -1]], color=canvas.accent, lw=1)
        drawing.dots(axes, expected[shown], values[shown], blend(INK, "#ffffff", 0.3), 2.8)
        self._finish(canvas, axes, "axis.normal", "axis.standardised")

    def leverage(self, canvas: Canvas) -> None:
        axes = canvas.axes(right=0.3)
        x, y = self.fit.leverage, self.influence.standardised
        drawing.dots(axes, x, y)
        drawing.zero_line(axes)
        right, reach = min(1.1 * x.max(), 1.03), 1.15 * max(np.abs(y).max(), 2)
        axes.set(xlim=(0, right), ylim=(-reach, reach))
        rank = self.fit.parameters
        grid = np.linspace(right / 200, min(right, 0.999), 100)
        # Where no row comes near the customary 0.5 and 1, draw a contour that is in view.
        in_view = float(f"{(0.6 * reach) ** 2 * grid[-1] / (rank * (1 - grid[-1])):.0e}")
        for distance in (0.5, 1) if in_view >= 0.3 else (in_view,):
            contour = np.sqrt(distance * rank * (1 - grid) / grid)
            for sign in (1, -1):
                axes.plot(grid, sign * contour, color=canvas.accent, lw=0.8, ls=(0, (3, 2)))
            if 0.1 * reach * distance < contour[-1] < reach:
                axes.text(right, contour[-1], f" {distance:g}", color=MUTED, va="center", size=6)
        self._name_rows(axes, x, y, right, reach)
        self._finish(canvas, axes, "leverage", "axis.standardised")

    def _name_rows(self, axes: Any, x: Array, y: Array, right: float, reach: float) -> None:
        placed: list[int] = []
        for row in self.influence.top_rows[:NAMED_ROWS]:
            is_clear = (
                abs(y[row] - y[o]) > 0.14 * reach or abs(x[row] - x[o]) > 0.5 * right
                for o in placed
            )
            if all(is_clear):
                placed.append(row)
                side = -1 if x[row] > right / 2 else 1
                axes.annotate(
                    drawing.fitted_text(self.fit.design.rows.name(row), 1), (x[row], y[row]),
                    (4 * side, 0), textcoords="offset points", size=6.5, va="center",
                    ha="right" if side < 0 else "left", bbox={"fc": "white", "lw": 0, "pad": 0.6},
                )  # fmt: skip

    def time(self, canvas: Canvas) -> None:
        axes, rows = canvas.axes(), self.fit.design.rows
        assert rows.time
        if rows.clusters or len(rows) > drawing.VECTOR_DOTS:
            drawing.dots(axes, rows.time.values, self.fit.residuals)
        else:
            axes.plot(rows.time.values, self.fit.residuals, color=canvas.accent, lw=0.9)
        drawing.zero_line(axes)
        name = self.fit.design.naming.column(rows.roles["time"])
        drawing.finish(canvas, axes, name, self.label("axis.residual"), rows.time.kind == "date")

    def counts(self, canvas: Canvas) -> None:
        """The shares of the rows up to each value, beside those that Poisson spread would give."""
        axes, y, shares = canvas.axes(), self.fit.design.y, self.fit.design.shares
        values = np.unique(np.floor(np.quantile(y, np.linspace(0, 0.99, 40))))
        rows = evenly_spread(len(y), 5000)
        expected = np.average(pdtr(values[:, None], self.fit.fitted[rows]), 1, shares[rows])
        axes.plot(values, 100 * expected, color=canvas.accent, lw=1.5)
        drawing.dots(axes, values, np.array([100 * shares @ (y <= value) for value in values]), INK)
        self._finish(canvas, axes, "axis.count", "axis.at_most")

    def binned(self, canvas: Canvas) -> None:
        assert self.classification
        axes = canvas.axes()
        bins = self.classification.bins
        x, half = 100 * bins.predicted, 196 * bins.std_error
        axes.fill_between(x, -half, half, color=canvas.accent, alpha=0.14, lw=0)
        drawing.zero_line(axes)
        drawing.dots(axes, x, 100 * (bins.observed - bins.predicted), INK)
        self._finish(canvas, axes, "axis.predicted", "axis.gap")

    def calibration(self, canvas: Canvas) -> None:
        axes, bins = canvas.axes(), binned(self.fit, int(np.clip(self.fit.rows / 15, 2, 10)))
        x, y = 100 * bins.predicted, 100 * bins.observed
        ends = [min(x.min(), y.min()), max(x.max(), y.max())]
        axes.plot(ends, ends, color=MUTED, lw=0.8)
        axes.plot(x, y, "o-", color=canvas.accent, ms=4, lw=1)
        self._finish(canvas, axes, "axis.predicted", "axis.observed")
