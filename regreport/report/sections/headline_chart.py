"""The one chart on page one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.smoothing import FEWEST_TO_SMOOTH
from ...core.text_width import needs_full_width
from ...results.estimands import Change
from ...results.exhibits import Curves
from ..charts import ranges
from ..charts.fitted import FitChart
from ..charts.ranges import line_of
from ..document import Figure, Panel
from ..text.stated import setting_name
from ..text.view import FitView
from .question_charts import question_chart

GAPS_HEIGHT = 1.25  # inches
LOWEST, HIGHEST, TALLEST = 1.5, 4.5, 8.0  # inches: on page one, and on any page


def curves_figure(v: FitView, found: Sequence[Curves], height: float, left_out: int = 0) -> Figure:
    charts = [fit_chart(v, curves) for curves in found]
    wide = [chart for chart in charts if needs_full_width(chart.variable.levels)]
    narrow = [chart for chart in charts if not needs_full_width(chart.variable.levels)]
    is_crowded = any(chart.legend or len(chart.variable.levels) > 3 for chart in narrow)
    share = 1 if len(narrow) == 1 else 1 / 3 if len(narrow) in (3, 5, 6) and not is_crowded else 0.5
    count = len(wide) + np.ceil(len(narrow) * share)  # lines of panels
    panels = []
    for chart, width in [*((one, share) for one in narrow), *((one, 1) for one in wide)]:
        alt = v.say("curve_alt", variable=chart.x_name)
        panels.append(
            Panel(chart.draw, alt, width, min(height, 1.3 + 4.4 * width, TALLEST / count))
        )
    is_traced = v.rows >= FEWEST_TO_SMOOTH and any(
        not chart.variable.has_groups and not chart.legend for chart in charts
    )
    return Figure(v.say("curves_caption", left_out=left_out, traced=is_traced), panels)


def fit_chart(v: FitView, found: Curves) -> FitChart:
    node = found.variable.node
    levels = tuple(v.naming.level(node, level) for level in found.variable.levels)
    return FitChart(
        replace(found.variable, levels=levels),
        found.curves,
        [setting_name(curve.group, v.naming) if curve.group else "" for curve in found.curves],
        v.naming.axis(node),
        v.response_axis,
        v.name_of(found.by.node) if found.by else "",
        log_x=found.has_wide_range,
        may_log_y=v.scale == "log",
    )


def headline_chart(v: FitView, room: float) -> Figure | None:
    height, exhibits, claims = float(np.clip(room, LOWEST, HIGHEST)), v.exhibits, v.results.claims
    if question := v.results.headline_question:
        return question_chart(v, question, height)
    if exhibits.is_whole_model:
        return _over_the_data(v, exhibits.headline[0], height)
    if exhibits.headline:
        return curves_figure(v, exhibits.headline, height)
    if isinstance(claims[0].estimand, Change):
        return _forest(v, height)
    if exhibits.response is None:
        return None
    line, caption = line_of(v.modelled, claims[0].recommended), v.say("histogram_caption")
    draw = partial(ranges.histogram, values=exhibits.response, line=line)
    return Figure(caption, [Panel(draw, caption, 1, 2.6)])


def _over_the_data(v: FitView, found: Curves, height: float) -> Figure:
    chart, variable = fit_chart(v, found), found.variable
    if variable.has_groups:
        shown = len(np.unique(np.concatenate([curve.x for curve in chart.curves])))
        has_dots = not v.results.scale.is_binned
        caption = v.say(
            "groups_caption", shown=shown, total=len(variable.levels), has_dots=has_dots
        )
    else:
        caption = v.say("fan_caption", fan=chart.curves[0].fan is not None, by=chart.legend)
    alt = v.say("curve_alt", variable=variable.node)
    if (found_for := v.results.predictions) and found_for.solved:
        targets = v.results.scale.original(found_for.solved.on_left_side)
        marks = [(targets[row], found_for.widest(row)) for row in found_for.shown_rows]
        chart, caption = replace(chart, marks=marks), v.say("solved_caption", curve=caption)
    if variable.has_groups and height > LOWEST + GAPS_HEIGHT:  # the statement is about a gap
        panels = [Panel(chart.draw, alt, 1, height - GAPS_HEIGHT), *_forest(v, GAPS_HEIGHT).panels]
        return Figure(v.say("with_gaps_caption", groups=caption), panels)
    return Figure(caption, [Panel(chart.draw, alt, 1, height)])


def _forest(v: FitView, height: float) -> Figure:
    lines = [
        replace(line_of(stated.name_and_step(45), stated.interval), is_open=stated.is_unclear)
        for stated in map(v.change, v.exhibits.comparable or v.results.claims)
    ]
    draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
    alt = v.say("forest_alt", names=[line.label for line in lines])
    panel = Panel(draw, alt, 1, min(height, ranges.height_for(len(lines), 0.42)))
    return Figure(v.say("forest_caption", is_rescaled=bool(v.exhibits.comparable)), [panel])
