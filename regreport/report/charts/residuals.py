"""The diagnostic plots."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...results.exhibits import Exhibits, Scatter
from ...results.fit import Results
from . import drawing
from .canvas import Canvas
from .colours import INK, MUTED, blend

_AXES = {
    "residuals": ("axis.fitted", "axis.residual"),
    "scale": ("axis.fitted", "axis.root"),
    "qq": ("axis.normal", "axis.standardised"),
    "leverage": ("leverage", "axis.standardised"),
    "counts": ("axis.count", "axis.at_most"),
    "binned": ("axis.predicted", "axis.gap"),
    "calibration": ("axis.predicted", "axis.observed"),
}


@dataclass(frozen=True)
class ResidualPlots:
    """Draws each plot by the method of its name."""

    results: Results
    exhibits: Exhibits
    label: Callable[[str], str]

    def draw(self, name: str, canvas: Canvas) -> None:
        plot, axes = (
            self.exhibits.plots[name],
            canvas.axes(right=0.3 if name == "leverage" else 0.15),
        )
        if plot.band:
            axes.fill_between(*plot.band, color=canvas.accent, alpha=0.14, lw=0)
        getattr(self, name)(axes, plot, canvas.accent)
        if name == "time":
            names = [
                self.results.naming.column(self.results.rows.roles["time"]),
                self.label("axis.residual"),
            ]
        else:
            names = list(map(self.label, _AXES[name]))
        drawing.finish(canvas, axes, names[0], names[1], plot.has_dates)
        if name == "residuals":
            drawing.zero_line(axes)

    def scale(self, axes: Any, plot: Scatter, accent: str) -> None:
        drawing.dots(axes, *plot.dots)
        axes.plot(*plot.line or (), color=accent, lw=1.5)

    residuals = scale

    def qq(self, axes: Any, plot: Scatter, accent: str) -> None:
        axes.plot(*plot.line or (), color=accent, lw=1)
        drawing.dots(axes, *plot.dots, blend(INK, "#ffffff", 0.3), 2.8)

    def leverage(self, axes: Any, plot: Scatter, accent: str) -> None:
        x, y = plot.dots
        drawing.dots(axes, x, y)
        drawing.zero_line(axes)
        right, reach = min(1.1 * x.max(), 1.03), 1.15 * max(np.abs(y).max(), 2)
        axes.set(xlim=(0, right), ylim=(-reach, reach))
        rank = self.results.parameters
        grid = np.linspace(right / 200, min(right, 0.999), 100)
        # Where no row comes near the customary 0.5 and 1, draw a contour that is in view.
        in_view = float(f"{(0.6 * reach) ** 2 * grid[-1] / (rank * (1 - grid[-1])):.0e}")
        for distance in (0.5, 1) if in_view >= 0.3 else (in_view,):
            contour = np.sqrt(distance * rank * (1 - grid) / grid)
            for sign in (1, -1):
                axes.plot(grid, sign * contour, color=accent, lw=0.8, ls=(0, (3, 2)))
            if 0.1 * reach * distance < contour[-1] < reach:
                axes.text(right, contour[-1], f" {distance:g}", color=MUTED, va="center", size=6)
        self._name_rows(axes, x, y, right, reach)

    def _name_rows(self, axes: Any, x: Array, y: Array, right: float, reach: float) -> None:
        placed: list[int] = []
        for row, name in self.exhibits.named_rows.items():
            is_clear = (
                abs(y[row] - y[o]) > 0.14 * reach or abs(x[row] - x[o]) > 0.5 * right
                for o in placed
            )
            if all(is_clear):
                placed.append(row)
                side = -1 if x[row] > right / 2 else 1
                axes.annotate(
                    drawing.fitted_text(name, 1), (x[row], y[row]),
                    (4 * side, 0), textcoords="offset points", size=6.5, va="center",
                    ha="right" if side < 0 else "left", bbox={"fc": "white", "lw": 0, "pad": 0.6},
                )  # fmt: skip

    def time(self, axes: Any, plot: Scatter, accent: str) -> None:
        if self.results.rows.clusters or len(plot.dots[0]) > drawing.VECTOR_DOTS:
            drawing.dots(axes, *plot.dots)
        else:
            axes.plot(*plot.dots, color=accent, lw=0.9)
        drawing.zero_line(axes)

    def counts(self, axes: Any, plot: Scatter, accent: str) -> None:
        axes.plot(*plot.line or (), color=accent, lw=1.5)
        drawing.dots(axes, *plot.dots, INK)

    def binned(self, axes: Any, plot: Scatter, accent: str) -> None:
        drawing.zero_line(axes)
        drawing.dots(axes, *plot.dots, INK)

    def calibration(self, axes: Any, plot: Scatter, accent: str) -> None:
        ends = [np.min(plot.dots), np.max(plot.dots)]
        axes.plot(ends, ends, color=MUTED, lw=0.8)
        axes.plot(*plot.dots, "o-", color=accent, ms=4, lw=1)
