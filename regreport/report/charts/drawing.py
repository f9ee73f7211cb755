"""Marks, axes and labels that the charts share."""

import textwrap
from typing import Any

import numpy as np

from ...core.arrays import GOLDEN, Array, evenly_spread
from ...core.column import date_text
from ...core.text_width import text_width
from ..document import Text, plain
from ..text import digits
from .canvas import Canvas
from .colours import DOTS, MUTED, SECONDARY

VECTOR_DOTS = 1200
MOST_DOTS = 12_000
LINE_STYLES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D")


def fitted_text(text: Text, inches: float, lines: int = 1) -> str:
    """Wrapped to the width. The middle goes first, as long names often differ at their end."""
    words = plain(text)
    if text_width(words) <= inches:
        return words
    letters = max(int(len(words) * inches / text_width(words)), 4)
    # Only scripts that are written without spaces may break anywhere.
    wrapped = textwrap.wrap(words, letters, break_long_words=max(words) > "\u0dff")
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])]
    start, end = (letters - 1) // 2, letters // 2
    return "\n".join(x if len(x) <= letters else f"{x[:start]}…{x[-end:]}" for x in wrapped)


def colours(canvas: Canvas) -> tuple[str, ...]:
    return (canvas.accent, *SECONDARY)


def number_ticks(axis: Any, count: int = 5, as_dates: bool = False) -> None:
    """Call it once the data are drawn."""
    from matplotlib.ticker import MaxNLocator

    low, high = sorted(axis.get_view_interval())
    if as_dates:
        return _date_ticks(axis, low, high, count)
    if axis.get_scale() == "log":
        return _log_ticks(axis, low, high, count)
    for most in range(count, 1, -1):
        ticks = MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=min(most, 3)).tick_values(
            low, high
        )
        step, ticks = ticks[1] - ticks[0], ticks[(ticks >= low) & (ticks <= high)]
        labels = _tick_labels(ticks, step)
        if axis.axis_name == "y" or len(labels) * max(map(len, labels), default=0) <= 8 * count:
            break
    axis.set_ticks(ticks, labels)
    return None


def _tick_labels(ticks: Array, step: float) -> list[str]:
    decimals = -int(np.floor(np.log10(step) + 1e-9))
    ticks = np.where(np.abs(ticks) < 1e-6 * step, 0, ticks)
    largest = np.abs(ticks).max(initial=0)
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if max(size, 1e5) <= largest < 1e12 and step >= size / 10:
            return [digits.trimmed(tick / size, 6) + suffix * bool(tick) for tick in ticks]
    if largest >= 1e12 or 0 < largest < 1e-4:
        return [
            f"{tick:.4g}".replace("e+", "e").replace("e-0", "e-").replace("-", "−")
            for tick in ticks
        ]
    labels = [digits.to_place(tick, decimals) for tick in ticks]
    # Years take no thousands mark.
    return [label.replace(",", "") for label in labels] if largest < 1e4 else labels


def _log_ticks(axis: Any, low: float, high: float, count: int) -> None:
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high))
    for multiples in ([1, 2, 5], [1, 3], [1]):
        ticks = np.outer(powers, multiples).ravel()
        if len(ticks := ticks[(ticks >= low) & (ticks <= high)]) <= count:
            break
    ticks = ticks[:: max(-(-len(ticks) // count), 1)]
    axis.set_ticks(ticks, [_tick_labels(np.array([tick]), tick)[0] for tick in ticks])
    axis.set_ticks([], minor=True)


def _date_ticks(axis: Any, low: float, high: float, count: int) -> None:
    unit = "Y" if high - low > 1100 else "M" if high - low > 90 else "D" if high - low > 3 else "m"
    first, last = (
        np.datetime64(date_text(day).replace(" ", "T")).astype(f"M8[{unit}]") for day in (low, high)
    )
    moments = np.arange(first + 1, last + 1)
    most = count if unit in "YM" else max(count - 2, 2)
    strides = {"Y": (1, 2, 5, 10, 20, 50, 100), "M": (1, 2, 3, 6, 12)}.get(unit, ())
    stride = next((s for s in strides if len(moments) <= s * most), -(-len(moments) // most) or 1)
    moments = moments[(moments.astype(int) + 1970 * (unit == "Y")) % stride == 0]
    days = moments.astype("M8[s]").astype(float) / 86_400
    axis.set_ticks(days, [str(moment).replace("T", " ") for moment in moments])


def finish(
    canvas: Canvas, axes: Any, x: Text, y: Text, x_dates: bool = False, x_ticks: bool = True
) -> None:
    width, height = axes.get_position().size * canvas.figure.get_size_inches()
    if x_ticks:
        number_ticks(axes.xaxis, int(np.clip(width * 1.9, 3, 8)), x_dates)
    number_ticks(axes.yaxis, 6 if height > 2 else 5)
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel(fitted_text(x, width))
    name = fitted_text(y, height + 0.3, 2)
    axes.set_ylabel(name)
    # Make room for what the labels turned out to need.
    ticks = max((text_width(label.get_text()) for label in axes.get_yticklabels()), default=0)
    left = (0.17 + 1.15 * ticks + 0.13 * (1 + name.count("\n"))) / canvas.width
    box = axes.get_position()
    axes.set_position((left, box.y0, box.x1 - left, box.height))


def shown_rows(x: Array, y: Array) -> Array:
    """All the rows, or an even share of them together with the most extreme."""
    if len(x) <= MOST_DOTS:
        return np.arange(len(x))
    ends = [np.argpartition(sign * v, 25)[:25] for v in (x, y) for sign in (1, -1)]
    return np.unique(np.concatenate([evenly_spread(len(x), MOST_DOTS - 100), *ends]))


def dots(axes: Any, x: Array, y: Array, colour: str = DOTS, size: float = 3.8) -> None:
    rows = shown_rows(x, y)
    x, y = x[rows], y[rows]
    if len(x) > VECTOR_DOTS:
        alpha = float(np.clip(1500 / len(x), 0.16, 0.5))
        axes.plot(
            x, y, "o", ms=size * 0.6, mew=0, color=colour, alpha=alpha, rasterized=True, zorder=1.5
        )
        return
    # Tiny strokes make one path, which prints many times faster than a shape per dot. A stroke
    # of no length at all is not drawn in a PNG.
    gap, tiny = np.full(len(x), np.nan), 1e-6 * (np.ptp(y) if len(y) else 0) or 1e-9
    path = np.column_stack([x, x, gap]).ravel(), np.column_stack([y, y + tiny, gap]).ravel()
    width = size * (1.3 if len(x) < 40 else 1 if len(x) < 400 else 0.75)
    axes.plot(*path, lw=width, solid_capstyle="round", color=colour, alpha=0.6, zorder=1.5)


def jitter(count: int, width: float) -> Array:
    return ((np.arange(count) * GOLDEN) % 1 - 0.5) * width


def legend_above(canvas: Canvas, axes: Any, title: Text = "") -> None:
    handles, labels = axes.get_legend_handles_labels()
    left = axes.get_position().x0 * canvas.width - 0.1
    room = canvas.width - left - 0.36 * len(labels)
    labels = [fitted_text(label.strip(), room / len(labels)) for label in labels]
    if title and (unused := room - sum(map(text_width, labels))) > 0.4:
        labels[0] = f"{fitted_text(title, unused)}: {labels[0]}"
    axes.legend(
        handles, labels, ncols=len(labels), loc="lower left", bbox_to_anchor=(0, 1), borderpad=0,
        borderaxespad=0.4, handlelength=1.8, columnspacing=1, handletextpad=0.4,
    )  # fmt: skip


def zero_line(axes: Any, vertical: bool = False, at: float = 0) -> None:
    (axes.axvline if vertical else axes.axhline)(at, color=MUTED, lw=0.7, zorder=1)
