"""The one chart on page one."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..document import Figure, Panel
from ..inference.results import Target
from ..meaning.curves import curves_along, moderator_of
from ..meaning.drivers import Driver
from ..meaning.effects import Effect
from ..verdict.headline import clarity
from .charts import ranges
from .charts.fitted import FitChart
from .voice import Voice

FAN_LINES = 120
LOWEST, HIGHEST = 1.5, 3.9  # inches


def shows_the_data(v: Voice) -> Driver | None:
    """The variable to plot against, where one picture can hold the whole model."""
    drivers = v.analysis.drivers
    if len(drivers) == 1:
        return drivers[0]
    if len(drivers) == 2:
        numbers_first = sorted(drivers, key=lambda driver: -(len(driver.column.levels) or 1e9))
        if moderator_of(v.analysis.fit, numbers_first[0], drivers):
            return numbers_first[0]
    return None


def fit_chart(v: Voice, driver: Driver) -> FitChart:
    analysis = v.analysis
    fit = analysis.fit
    by = moderator_of(fit, driver, analysis.drivers)
    return FitChart(
        driver,
        curves_along(fit, analysis.problem, driver, by),
        analysis.scale,
        fit.design.y - fit.fitted,
        v.naming.axis(driver.node),
        v.response_axis,
        v.name_of(by.node) if by else "",
    )


def headline_chart(v: Voice, room: float) -> Figure | None:
    height = float(np.clip(room, LOWEST, HIGHEST))
    if driver := shows_the_data(v):
        return _over_the_data(v, driver, height)
    if v.analysis.effects:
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


def _typical(effect: Effect) -> Effect:
    """For a round step near one standard deviation, so that variables can share an axis."""
    if effect.step.kind != "units":
        return effect
    spread = effect.driver.column.values.std()
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(spread))
    size = float(steps[np.abs(np.log(steps / spread)).argmin()])
    factor, stated = size / effect.step.size, effect.stated
    scaled = Target(stated.estimate * factor, stated.index, stated.scale * factor)
    return replace(effect, step=replace(effect.step, size=size), stated=scaled)


def _forest(v: Voice, height: float) -> Figure:
    analysis = v.analysis
    stated = {id(claim.effect) for claim in analysis.claims}
    ranked = sorted(
        analysis.effects,
        key=lambda e: (id(e) not in stated, -clarity(e.stated, analysis.intervals)),
    )
    kept = set(map(id, ranked[: min(max(int((height - 0.55) / 0.18), len(stated)), 16)]))
    lines = []
    for effect in (_typical(effect) for effect in analysis.effects if id(effect) in kept):
        interval = v.worded(analysis.intervals.of(effect.stated))
        ends = (interval.estimate, interval.lower, interval.upper)
        lines.append(
            ranges.Line(
                v.name_and_step(effect), *ends, is_open=interval.exists and not interval.sign
            )
        )
    draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
    alt = v.say("forest_alt", names=[line.label for line in lines])
    panel = Panel(draw, alt, 1, min(height, ranges.height_for(len(lines), 0.42)))
    return Figure(v.say("forest_caption", shown=len(lines), total=len(analysis.effects)), [panel])
