"""The one chart on page one."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...effects.covariates import Covariate
from ...effects.curves import curves_along, moderator_of
from ..charts import ranges
from ..charts.drawing import FEWEST_TO_SMOOTH, text_width
from ..charts.fitted import WIDE_RANGE, FitChart
from ..document import Figure, Panel
from ..phrases import phrase_of
from ..view import FitView
from .question_charts import question_charts

FAN_LINES = 120
FEWEST_FOR_A_FAN = 30  # rows; the refits of fewer run wild, and hide them
GAPS_HEIGHT = 1.25  # inches
LOWEST, HIGHEST, TALLEST = 1.5, 4.5, 8.0  # inches: on page one, and on any page


def worth_a_chart(v: FitView, covariates: list[Covariate]) -> list[Covariate]:
    """Two variables that interact share one chart, along whichever has more values."""
    estimable = {effect.covariate.node for effect in v.analysis.effects}
    covariates = [covariate for covariate in covariates if covariate.node in estimable]
    kept, drawn_within = set(), set()
    for covariate in sorted(covariates, key=lambda one: -(len(one.column.levels) or np.inf)):
        if covariate.node not in drawn_within:
            kept.add(covariate.node)
            if moderator := moderator_of(v.analysis.fit, covariate, v.analysis.covariates):
                drawn_within.add(moderator.node)
    return [covariate for covariate in covariates if covariate.node in kept]


def charted_on_page_one(v: FitView) -> list[Covariate]:
    """The variables that are drawn over the data, where a few pictures can hold them all."""
    analysis = v.analysis
    if next(question_charts(v), None):
        return []
    wanted = {claim.effect.covariate.node for claim in analysis.claims if claim.effect}
    covariates = [
        d
        for d in analysis.covariates
        if d.node in wanted or (wanted and not analysis.questions.focus)
    ]
    charted = worth_a_chart(v, covariates)
    if len(charted) > 1 and any(map(_needs_full_width, charted)):
        return []
    is_crowded = any(
        len(d.column.levels) > 3 or moderator_of(analysis.fit, d, analysis.covariates)
        for d in charted
    )
    return charted if len(charted) <= (2 if is_crowded else 3) else []


def _needs_full_width(covariate: Covariate) -> bool:
    levels = covariate.column.levels
    words = [word for level in levels for word in (level, *level.split())[len(level) > 12 :]]
    return len(levels) * (max(map(text_width, words), default=0) + 0.06) > 2.5


def curves_figure(
    v: FitView, covariates: list[Covariate], height: float, left_out: int = 0
) -> Figure:
    charts = [replace(fit_chart(v, covariate), follow_dots=True) for covariate in covariates]
    panels = []
    narrow = [chart for chart in charts if not _needs_full_width(chart.covariate)]
    is_crowded = any(chart.legend or len(chart.covariate.column.levels) > 3 for chart in narrow)
    share = 1 if len(narrow) == 1 else 1 / 3 if len(narrow) in (3, 5, 6) and not is_crowded else 0.5
    count = len(charts) - len(narrow) + np.ceil(len(narrow) * share)  # lines of panels
    for chart in sorted(charts, key=lambda one: _needs_full_width(one.covariate)):
        width = 1 if _needs_full_width(chart.covariate) else share
        alt = v.say("curve_alt", variable=chart.x_name)
        panels.append(
            Panel(chart.draw, alt, width, min(height, 1.3 + 4.4 * width, TALLEST / count))
        )
    is_traced = v.rows >= FEWEST_TO_SMOOTH and any(
        not chart.covariate.has_groups and not chart.legend for chart in charts
    )
    return Figure(v.say("curves_caption", left_out=left_out, traced=is_traced), panels)


def fit_chart(v: FitView, covariate: Covariate) -> FitChart:
    analysis = v.analysis
    fit = analysis.fit
    by, values = moderator_of(fit, covariate, analysis.covariates), covariate.column.values
    is_logged = any(e.covariate is covariate and e.step.kind == "percent" for e in analysis.effects)
    curves = curves_along(fit, analysis.task, covariate, by)
    return FitChart(
        replace(covariate, column=v.naming.with_labels(covariate.node, covariate.column)),
        [
            replace(curve, group=v.naming.level(by.node, curve.group)) if by else curve
            for curve in curves
        ],
        analysis.scale,
        fit.design.y / fit.fitted if fit.family.is_multiplicative else fit.design.y - fit.fitted,
        fit.design.weights * (fit.fitted if fit.family.is_multiplicative else 1),
        v.naming.axis(covariate.node),
        v.response_axis,
        v.name_of(by.node) if by else "",
        log_x=is_logged and values.max() > WIDE_RANGE * values.min(),
    )


def headline_chart(v: FitView, room: float) -> Figure | None:
    height = float(np.clip(room, LOWEST, HIGHEST))
    if chart := next(question_charts(v, height), None):
        return chart
    charted = charted_on_page_one(v)
    if len(charted) == len(worth_a_chart(v, v.analysis.covariates)) == 1:
        return _over_the_data(v, charted[0], height)
    if charted:
        return curves_figure(v, charted, height)
    if v.analysis.claims[0].effect:
        return _forest(v, height)
    if not v.family.has_identity_link or v.analysis.covariates:
        return None
    mean = v.interval(v.analysis.claims[0])
    line = ranges.Line(v.modelled, mean.estimate, mean.lower, mean.upper)
    caption = v.say("histogram_caption")
    return Figure(
        caption, [Panel(partial(ranges.histogram, values=v.design.y, line=line), caption, 1, 2.6)]
    )


def _over_the_data(v: FitView, covariate: Covariate, height: float) -> Figure:
    chart, fit = fit_chart(v, covariate), v.analysis.fit
    draws = v.analysis.task.shared.get("pairs")
    if covariate.has_groups:
        shown = len(np.unique(np.concatenate([curve.x for curve in chart.curves])))
        caption = v.say("groups_caption", shown=shown, total=len(covariate.column.levels))
    else:
        is_plain = len(chart.curves) == 1 and fit.family.has_identity_link
        if draws and is_plain and v.rows >= FEWEST_FOR_A_FAN:
            curve = chart.curves[0]
            moves = fit.basis.r @ draws.moves[: len(fit.estimates), 0, :FAN_LINES]
            chart = replace(chart, fan=curve.mean[:, None] + curve.directions @ moves)
        caption = v.say("fan_caption", fan=chart.fan is not None, by=chart.legend)
    alt = v.say("curve_alt", variable=v.name_of(covariate.node))
    if covariate.has_groups and height > LOWEST + GAPS_HEIGHT:  # the statement is about a gap
        panels = [Panel(chart.draw, alt, 1, height - GAPS_HEIGHT), *_forest(v, GAPS_HEIGHT).panels]
        return Figure(v.say("with_gaps_caption", groups=caption), panels)
    return Figure(caption, [Panel(chart.draw, alt, 1, height)])


def _forest(v: FitView, height: float) -> Figure:
    lines = []
    for statement in v.analysis.answer.statements:
        for claim in statement.claims:
            assert claim.effect
            said, name = phrase_of(v, claim, statement), v.name_and_step(claim.effect, 45)
            ends = (said.interval.estimate, said.interval.lower, said.interval.upper)
            lines.append(
                ranges.Line(name, *ends, is_open=said.interval.exists and not said.is_clear)
            )
    draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
    alt = v.say("forest_alt", names=[line.label for line in lines])
    panel = Panel(draw, alt, 1, min(height, ranges.height_for(len(lines), 0.42)))
    return Figure(v.say("forest_caption"), [panel])
