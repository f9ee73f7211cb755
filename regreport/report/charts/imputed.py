"""The imputed values of a column beside its observed ones."""

from collections.abc import Sequence

import numpy as np

from ...results.imputation import ImputedColumn
from ..document import Text
from .canvas import Canvas
from .colours import DOTS
from .drawing import finish, fitted_text, legend_above


def beside_observed(
    canvas: Canvas, column: ImputedColumn, levels: Sequence[Text], names: Sequence[Text]
) -> None:
    """`names` are those of the x axis, the y axis and the two kinds of bar."""
    axes = canvas.axes(top=0.25)
    edges = np.arange(len(levels) + 1) - 0.5 if levels else column.edges
    centres, width = (edges[1:] + edges[:-1]) / 2, 0.4 * (edges[1] - edges[0])
    bars = ((column.observed, -0.5, DOTS), (column.imputed, 0.5, canvas.accent))
    for (shares, side, colour), name in zip(bars, names[2:], strict=True):
        axes.bar(centres + side * width, 100 * shares, width, color=colour, label=name)
    if levels:
        room = (canvas.width - 0.6) / len(levels)
        axes.set_xticks(centres, [fitted_text(level, max(room, 0.3)) for level in levels])
    finish(canvas, axes, names[0], names[1], column.is_date, x_ticks=not levels)
    legend_above(canvas, axes)
