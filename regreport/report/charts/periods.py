"""Charts with time along the bottom."""

from collections.abc import Sequence

import numpy as np

from ...results.intervals import Interval
from ...results.periods import Forecast
from ..document import Text
from .canvas import Canvas
from .colours import DOTS, INK, MUTED
from .drawing import finish, zero_line

MOST_TICKS = 16
HISTORY_PER_PERIOD, LEAST_HISTORY = 5, 36  # so that the fan is wide enough to read


def by_time_since(
    canvas: Canvas, effects: Sequence[tuple[int, Interval]], x: Text, y: Text
) -> None:
    axes = canvas.axes()
    for is_after, colour in ((False, DOTS), (True, canvas.accent)):
        some = [(since, *one.ends.values()) for since, one in effects if (since >= 0) == is_after]
        if some:
            since, estimate, lower, upper = np.array(some).T
            axes.vlines(since, lower, upper, color=colour, lw=1.6)
            axes.plot(since, estimate, "o", color=colour, ms=4.6)
    zero_line(axes)
    axes.axvline(-0.5, color=MUTED, lw=0.8, ls=":")
    times = [since for since, _ in effects]
    every = -(-len(times) // MOST_TICKS)
    ticks = [since for since in times if since % every == 0]
    axes.set_xticks(ticks, [str(since).replace("-", "−") for since in ticks])
    finish(canvas, axes, x, y, x_ticks=False)


def history_and_fan(canvas: Canvas, forecast: Forecast, x: Text, y: Text) -> None:
    axes, found, order = canvas.axes(), forecast.predictions, np.argsort(forecast.ahead.values)
    shown = slice(-max(HISTORY_PER_PERIOD * len(order), LEAST_HISTORY), None)
    times, history = forecast.time.values[shown], forecast.history[shown]
    ahead, low, mean, high = (
        np.r_[last, values[order]]
        for last, values in zip(
            (times[-1], *[history[-1]] * 3),
            (forecast.ahead.values, found.case_lower, found.mean, found.case_upper),
            strict=True,
        )
    )
    axes.fill_between(ahead, low, high, color=canvas.accent, alpha=0.18, lw=0)
    axes.plot(times, history, color=INK, lw=1.1)
    axes.plot(ahead, mean, color=canvas.accent, lw=1.8)
    finish(canvas, axes, x, y, forecast.time.kind == "date")
