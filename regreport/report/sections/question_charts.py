"""A chart for each kind of question."""

from collections.abc import Callable
from functools import partial

import numpy as np
from markupsafe import Markup

from ...results.periods import EventStudy, Forecast
from ...results.quantity import phrase
from ...results.questions import AcrossModels, Compared, Contrasted, Importance, Predictions
from ..charts import periods, ranges
from ..charts.ranges import line_of
from ..document import Figure, Panel
from ..text.stated import setting_name
from ..text.view import FitView

MOST_LINES = 15
MOST_CONTRASTS = 3
MOST_PARTS = 8
FEWEST_UNITS = 4
ROOMY = 3.4  # inches, on a later page


def question_chart(v: FitView, question: object, height: float = ROOMY) -> Figure:
    charts: dict[type, Callable[..., Figure]] = {
        list: _contrasts,
        Compared: _comparison,
        Predictions: _predictions,
        Importance: _importance,
        AcrossModels: _models,
        EventStudy: _event_study,
        Forecast: _forecast,
    }
    return charts[type(question)](v, question, height)


def _event_study(v: FitView, study: EventStudy, height: float) -> Figure:
    # The intervals of a few stragglers would dwarf the rest. A later table has them.
    fewest = min(FEWEST_UNITS, study.periods[0].units)
    later = [one for one in study.periods if one.units >= fewest]
    found = [*(study.earlier.gaps if study.earlier else ()), *later]
    effects = [(one.since, study.policy.worded_interval(one.effect)) for one in found]
    start = study.starts[0] if study.policy.switch.period and not study.starts[1:] else ""
    draw = partial(
        periods.by_time_since,
        effects=effects,
        x=v.say("since_axis", start=start),
        y=v.say("change_axis"),
    )
    caption = v.say(
        "event_study_caption", has_earlier=bool(study.earlier), is_cut=later != study.periods
    )
    return Figure(caption, [Panel(draw, caption, 1, min(height, ROOMY))])


def _forecast(v: FitView, forecast: Forecast, height: float) -> Figure:
    draw = partial(periods.history_and_fan, forecast=forecast, x=v.roles["time"], y=v.response_axis)
    caption = v.say("forecast_caption")
    return Figure(caption, [Panel(draw, caption, 1, min(height, ROOMY))])


def _panel(v: FitView, draw: partial[None], width: float, most: float, lines: int = 0) -> Panel:
    labels = [line.label for line in draw.keywords["lines"]]
    count = lines or len(labels)
    height = max(min(most, ranges.height_for(count, 0.5)), ranges.height_for(count, 0.14))
    return Panel(draw, v.say("forest_alt", names=labels), width, height)


def _comparison(v: FitView, compared: Compared, height: float) -> Figure:
    clearest = sorted(compared.gaps, key=lambda gap: -gap.recommended.clarity)[:MOST_LINES]
    has_one_step = len({gap.change.step for gap in compared.gaps}) == 1
    gaps = []
    for stated in (v.change(gap) for gap in compared.gaps if any(gap is one for one in clearest)):
        label = (
            stated.group if stated.group and has_one_step else stated.in_group(stated.short_step)
        )
        gaps.append(line_of(label, stated.interval, 0))
    means = v.exhibits.means[compared.variable.node] if compared.has_means else []
    draw = partial(ranges.forest, lines=gaps, name=v.say("change_axis"))
    panels = [_panel(v, draw, 1, height)]
    # Where page one has the room, one stands above the other.
    is_stacked = height > ROOMY and max(len(gaps), len(means)) <= 6
    if means:
        lines = [line_of(setting_name(one.group, v.naming), one.mean) for one in means]
        of_means = partial(ranges.forest, lines=lines, name=v.response_axis, reference=None)
        most = max(len(gaps), len(means))
        sizes = (
            [(1, height / 2, most)] * 2 if is_stacked else [(x, height, most) for x in (0.42, 0.58)]
        )
        panels = [_panel(v, of_means, *sizes[0]), _panel(v, draw, *sizes[1])]
    facts = {
        "variable": compared.variable.node,
        "by": compared.by.node if compared.by else "",
        "step": stated.short_step if has_one_step else "",
        "means": phrase("group_means", stacked=is_stacked) if means else "",
        "total": len(compared.gaps),
    }
    caption = v.say(
        "comparison_chart_caption",
        what=phrase("effect_in_groups" if compared.by else "gaps_between_groups", **facts),
        shown=len(gaps),
        total=len(compared.gaps),
    )
    return Figure(caption, panels)


def _contrasts(v: FitView, contrasts: list[Contrasted], height: float) -> Figure:
    panels, each = [], height / len(contrasts[:MOST_CONTRASTS])
    for contrast in contrasts[:MOST_CONTRASTS]:
        assert contrast.quantity
        neutral = contrast.estimand.worded(0)
        lines = [line_of(v.stated(side).name, side.recommended, 0) for side in contrast.sides]
        whole = line_of(v.stated(contrast.quantity).name, contrast.quantity.worded(), neutral)
        name = v.say("coefficient_axis", per_unit=contrast.is_of_slopes)
        if contrast.is_ratio:
            panels.append(_panel(v, partial(ranges.forest, lines=lines, name=name), 0.5, each))
            draw = partial(ranges.forest, lines=[whole], name=v.words.label("ratio"), reference=1)
            panels.append(_panel(v, draw, 0.5, each, len(lines)))
        else:
            name = name if lines else Markup()
            draw = partial(ranges.forest, lines=[*lines, whole], name=name, reference=neutral)
            panels.append(_panel(v, draw, 1, each))
    return Figure(
        v.say("contrasts_chart_caption", left_out=len(contrasts[MOST_CONTRASTS:])), panels
    )


def _predictions(v: FitView, predictions: Predictions, height: float) -> Figure:
    rows = np.array(predictions.shown_rows)
    means, cases = zip(*map(predictions.worded, rows.tolist()), strict=True)
    marks = np.where(predictions.extrapolates[rows], " ▲", "")
    lines = [
        line_of(v.scenario_name(r) + mark, mean)
        for r, mark, mean in zip(rows.tolist(), marks, means, strict=True)
    ]
    bars = [(case.lower, case.upper) for case in cases]
    draw = partial(
        ranges.on_bars,
        lines=lines,
        bars=bars,
        name=v.predicted_axis,
    )
    facts = {"shown": len(rows), "total": len(predictions.mean), "cases": cases[0].exists}
    facts["is_unbounded"] = any(np.isinf(one.width) for one in means)
    caption = v.say("predictions_chart_caption", flagged=any(marks), **facts)
    return Figure(caption, [_panel(v, draw, 1, height)])


def _importance(v: FitView, importance: Importance, height: float) -> Figure:
    lines = [
        ranges.Line(
            v.name_of(share.variable.node), *100 * np.array([*share.interval.ends.values()])
        )
        for share in importance.shares[:MOST_LINES]
    ]
    bars = [(0, line.estimate) for line in lines]
    draw = partial(ranges.on_bars, lines=lines, bars=bars, name=v.say("importance_axis"))
    facts = {"shown": len(lines), "total": len(importance.shares)}
    caption = v.say(
        "importance_chart_caption", resampled=importance.shares[0].interval.exists, **facts
    )
    return Figure(caption, [_panel(v, draw, 1, height)])


def _models(v: FitView, found: AcrossModels, height: float) -> Figure:
    stated = {name: v.change(quantity) for name, quantity in found.quantities.items()}
    order = [*filter(None, stated), ""]
    lines = [line_of(n or v.words.label("main_model"), stated[n].interval, 0) for n in order]
    draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
    lacking = [name for name in v.results.beside if name not in stated]
    caption = v.say("models_chart_caption", name=stated[""].name_and_step(), lacking=lacking)
    if len(parts := found.worded_parts(found.plainest)[:MOST_PARTS]) < 2:
        return Figure(caption, [_panel(v, draw, 1, height)])
    below = [line_of(v.part_name(one), one.interval, 0) for one in parts]
    of_parts = partial(ranges.forest, lines=below, name=v.say("parts_axis"))
    share = (len(lines) + 2) / (len(lines) + len(below) + 4)
    panels = [_panel(v, draw, 1, share * height), _panel(v, of_parts, 1, (1 - share) * height)]
    return Figure(v.say("parts_chart_caption", models=caption, name=found.plainest), panels)
