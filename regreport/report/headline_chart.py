"""The one chart on page one."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..document import Figure, Panel
from ..meaning.curves import curves_along, moderator_of
from ..meaning.drivers import Driver
from .charts import ranges
from .charts.fitted import WIDE_RANGE, FitChart
from .charts.marks import FEWEST_TO_SMOOTH, text_width
from .voice import Voice

FAN_LINES = 120
LOWEST, HIGHEST = 1.5, 4.5  # inches


def worth_a_chart(v: Voice, drivers: list[Driver]) -> list[Driver]:
    """Two variables that interact share one chart, along whichever has more values."""
    estimable = {effect.driver.node for effect in v.analysis.effects}
    drivers = [driver for driver in drivers if driver.node in estimable]
    kept: list[Driver] = []
    for driver in sorted(drivers, key=lambda one: -(len(one.column.levels) or np.inf)):
        moderators = (moderator_of(v.analysis.fit, other, v.analysis.drivers) for other in kept)
        if not any(moderator is driver for moderator in moderators):
            kept.append(driver)
    return [driver for driver in drivers if any(driver is other for other in kept)]


def charted_on_page_one(v: Voice) -> list[Driver]:
    """The variables that are drawn over the data, where a few pictures can hold them all."""
    analysis = v.analysis
    wanted = {claim.effect.driver.node for claim in analysis.claims if claim.effect}
    drivers = [
        d for d in analysis.drivers if d.node in wanted or (wanted and not analysis.options.focus)
    ]
    charted = worth_a_chart(v, drivers)
    if len(charted) > 1 and any(map(_needs_full_width, charted)):
        return []
    is_crowded = any(
        len(d.column.levels) > 3 or moderator_of(analysis.fit, d, analysis.drivers) for d in charted
    )
    return charted if len(charted) <= (2 if is_crowded else 3) else []


def _needs_full_width(driver: Driver) -> bool:
    levels = driver.column.levels
    words = [word for level in levels for word in (level, *level.split())[len(level) > 12 :]]
    return len(levels) * (max(map(text_width, words), default=0) + 0.06) > 2.5


def curves_figure(v: Voice, drivers: list[Driver], height: float, left_out: int = 0) -> Figure:
    charts = [replace(fit_chart(v, driver), follow_dots=True) for driver in drivers]
    panels = []
    narrow = [chart for chart in charts if not _needs_full_width(chart.driver)]
    is_crowded = any(chart.legend or len(chart.driver.column.levels) > 3 for chart in narrow)
    share = 1 if len(narrow) == 1 else 1 / 3 if len(narrow) in (3, 5, 6) and not is_crowded else 0.5
    for chart in sorted(charts, key=lambda one: _needs_full_width(one.driver)):
        width = 1 if _needs_full_width(chart.driver) else share
        alt = v.say("curve_alt", variable=chart.x_name)
        panels.append(Panel(chart.draw, alt, width, min(height, 1.3 + 4.4 * width)))
    is_traced = v.rows >= FEWEST_TO_SMOOTH and any(
        not chart.driver.column.is_categorical and not chart.legend for chart in charts
    )
    return Figure(v.say("curves_caption", left_out=left_out, traced=is_traced), panels)


def fit_chart(v: Voice, driver: Driver) -> FitChart:
    analysis = v.analysis
    fit = analysis.fit
    by, values = moderator_of(fit, driver, analysis.drivers), driver.column.values
    is_logged = any(e.driver is driver and e.step.kind == "percent" for e in analysis.effects)
    return FitChart(
        driver,
        curves_along(fit, analysis.problem, driver, by),
        analysis.scale,
        fit.design.y - fit.fitted,
        v.naming.axis(driver.node),
        v.response_axis,
        v.name_of(by.node) if by else "",
        log_x=is_logged and values.max() > WIDE_RANGE * values.min(),
    )


def headline_chart(v: Voice, room: float) -> Figure | None:
    height = float(np.clip(room, LOWEST, HIGHEST))
    charted = charted_on_page_one(v)
    if len(charted) == len(worth_a_chart(v, v.analysis.drivers)) == 1:
        return _over_the_data(v, charted[0], height)
    if charted:
        return curves_figure(v, charted, height)
    if v.analysis.claims[0].effect:
        return _forest(v, height)
    if v.is_logistic or v.analysis.drivers:
        return None
    mean = v.interval(v.analysis.claims[0])
    line = ranges.Line(v.modelled, mean.estimate, mean.lower, mean.upper)
    caption = v.say("histogram_caption")
    return Figure(
        caption, [Panel(partial(ranges.histogram, values=v.design.y, line=line), caption, 1, 2.6)]
    )


def _over_the_data(v: Voice, driver: Driver, height: float) -> Figure:
    chart, fit = fit_chart(v, driver), v.analysis.fit
    draws = v.analysis.problem.shared.get("pairs")
    if driver.column.is_categorical:
        shown = len(np.unique(np.concatenate([curve.x for curve in chart.curves])))
        caption = v.say("groups_caption", shown=shown, total=len(driver.column.levels))
    else:
        if draws and len(chart.curves) == 1 and not fit.is_logistic:
            curve = chart.curves[0]
            moves = fit.basis.r @ draws.moves[: len(fit.estimates), 0, :FAN_LINES]
            chart = replace(chart, fan=curve.mean[:, None] + curve.directions @ moves)
        caption = v.say("fan_caption", fan=chart.fan is not None, by=chart.legend)
    alt = v.say("curve_alt", variable=v.name_of(driver.node))
    return Figure(caption, [Panel(chart.draw, alt, 1, height)])


def _forest(v: Voice, height: float) -> Figure:
    lines = []
    for statement in v.analysis.answer.statements:
        for claim in statement.claims:
            assert claim.effect
            said, name = v.said(claim, statement), v.name_and_step(claim.effect, 45)
            ends = (said.interval.estimate, said.interval.lower, said.interval.upper)
            lines.append(
                ranges.Line(name, *ends, is_open=said.interval.exists and not said.is_clear)
            )
    draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
    alt = v.say("forest_alt", names=[line.label for line in lines])
    panel = Panel(draw, alt, 1, min(height, ranges.height_for(len(lines), 0.42)))
    return Figure(v.say("forest_caption"), [panel])
