"""Line charts with a few named series."""

from collections.abc import Mapping

from ...core.arrays import Array
from ...results.exhibits import Scatter
from ..document import Text
from . import drawing
from .canvas import Canvas
from .colours import INK


def traces(
    canvas: Canvas,
    series: Mapping[str, tuple[Array, Array]],
    names: tuple[Text, Text],
    ringed: tuple[float, float],
) -> None:
    axes = canvas.axes(top=0.26)
    for index, (label, (x, y)) in enumerate(series.items()):
        style = {"color": drawing.colours(canvas)[index], "ls": drawing.LINE_STYLES[index]}
        axes.plot(x, y, lw=1.8 if index == 0 else 1.1, label=label, **style)
    axes.plot(*ringed, "o", ms=9, mfc="none", color=INK, mew=1.2)
    drawing.finish(canvas, axes, *names)
    axes.set_xticks([tick for tick in axes.get_xticks() if tick % 1 == 0])
    axes.xaxis.set_major_formatter("{x:g}")
    drawing.legend_above(canvas, axes)


def sample_with_line(canvas: Canvas, sample: Scatter) -> None:
    axes = canvas.axes()
    drawing.dots(axes, *sample.dots)
    axes.plot(*sample.line or (), color=canvas.accent, lw=1.6)
    drawing.finish(canvas, axes, "x", "y")
