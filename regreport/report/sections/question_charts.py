"""A chart for each kind of question. The first that there is stands on page one."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...core.arrays import evenly_spread
from ...effects.comparisons import Comparison
from ...effects.importance import Importance
from ...effects.predictions import MOST_AUDITED, Predictions
from ...inference.estimates import Interval
from ...inference.recommended import interval_around
from ..asked import (
    across_models,
    claims_of,
    compared_across_models,
    predicted,
    scenario_names,
    sides_of,
)
from ..charts import ranges
from ..document import Figure, Panel, Text
from ..phrases import phrase_of
from ..view import FitView

MOST_LINES = 15
MOST_CONTRASTS = 3
MOST_SPREAD = 7  # of many scenarios
ROOMY = 3.4  # inches, on a later page


def question_charts(v: FitView, height: float = ROOMY) -> Iterator[Figure]:
    analysis = v.analysis
    comparisons = [one for one in analysis.questions.comparisons if one.effects]
    if any(claim.contrast for claim in analysis.claims):
        yield _contrasts(v, height)
    yield from (_comparison(v, one, height) for one in comparisons if one.is_asked)
    if analysis.predictions:
        yield _predictions(v, analysis.predictions, height)
    if analysis.importance:
        yield _importance(v, analysis.importance, height)
    yield from _models(v, height)
    alone = [
        s.comparison for s in analysis.answer.statements if len(analysis.answer.statements) == 1
    ]
    yield from (_comparison(v, one, height) for one in filter(None, alone) if not one.is_asked)


def _line(label: Text, interval: Interval, neutral: float | None = None) -> ranges.Line:
    is_open = neutral is not None and interval.lower <= neutral <= interval.upper
    return ranges.Line(label, interval.estimate, interval.lower, interval.upper, is_open=is_open)


def _panel(v: FitView, draw: partial[None], width: float, most: float, lines: int = 0) -> Panel:
    labels = [line.label for line in draw.keywords["lines"]]
    count = lines or len(labels)
    height = max(min(most, ranges.height_for(count, 0.5)), ranges.height_for(count, 0.14))
    return Panel(draw, v.say("forest_alt", names=labels), width, height)


def _comparison(v: FitView, comparison: Comparison, height: float) -> Figure:
    covariate, estimates = comparison.covariate, v.analysis.estimates
    claims = claims_of(v, comparison)
    clearest = sorted(claims, key=lambda claim: -estimates.of(claim.target).clarity)[:MOST_LINES]
    has_one_step = len({effect.step for effect in comparison.effects}) == 1
    gaps = []
    for claim in (claim for claim in claims if any(claim is other for other in clearest)):
        said = phrase_of(v, claim)
        label = v.in_group(
            v.say("short_step", s=said), claim.effect.within if claim.effect else None
        )
        gaps.append(_line(said.group if said.group and has_one_step else label, said.interval, 0))
    means = {} if comparison.by or covariate.cutoffs else v.means(covariate)
    draw = partial(ranges.forest, lines=gaps, name=v.say("change_axis"))
    panels = [_panel(v, draw, 1, height)]
    # Where page one has the room, one stands above the other.
    is_stacked = height > ROOMY and max(len(gaps), len(means)) <= 6
    if means:
        lines = [_line(v.level_of(covariate, code), mean) for code, mean in means.items()]
        of_means = partial(ranges.forest, lines=lines, name=v.response_axis, reference=None)
        most = max(len(gaps), len(means))
        sizes = (
            [(1, height / 2, most)] * 2 if is_stacked else [(x, height, most) for x in (0.42, 0.58)]
        )
        panels = [_panel(v, of_means, *sizes[0]), _panel(v, draw, *sizes[1])]
    caption = v.say(
        "comparison_chart_caption",
        variable=v.name_of(covariate.node),
        by=v.name_of(comparison.by.node) if comparison.by else "",
        step=v.say("short_step", s=said) if has_one_step else "",
        means=bool(means),
        stacked=is_stacked,
        shown=len(gaps),
        total=len(claims),
    )
    return Figure(caption, panels)


def _contrasts(v: FitView, height: float) -> Figure:
    claims, panels = [claim for claim in v.analysis.claims if claim.contrast], []
    each = height / len(claims[:MOST_CONTRASTS])
    for claim in claims[:MOST_CONTRASTS]:
        assert claim.contrast
        expression = claim.contrast.expression
        sides = sides_of(v, expression)
        lines = [
            _line(side.name, interval_around(v.analysis.task, *part.on(v.analysis.fit)), 0)
            for side, part in zip(sides, expression.sides, strict=True)
        ]
        own = _line(v.name(claim), v.interval(claim), expression.shown(0))
        is_slope = bool(sides) and all(side.slope_of for side in sides)
        name = v.say("coefficient_axis", per_unit=is_slope)
        if expression.is_ratio:
            panels.append(_panel(v, partial(ranges.forest, lines=lines, name=name), 0.5, each))
            draw = partial(ranges.forest, lines=[own], name=v.words.label("ratio"), reference=1)
            panels.append(_panel(v, draw, 0.5, each, len(lines)))
        else:
            draw = partial(
                ranges.forest,
                lines=[*lines, own],
                name=name if sides else "",
                reference=expression.shown(0),
            )
            panels.append(_panel(v, draw, 1, each))
    return Figure(v.say("contrasts_chart_caption", left_out=len(claims[MOST_CONTRASTS:])), panels)


def _predictions(v: FitView, predictions: Predictions, height: float) -> Figure:
    rows, names = np.arange(len(predictions.mean)), scenario_names(v, predictions)
    if len(rows) > MOST_AUDITED:  # the statement is then about the highest and the lowest
        inner = np.argsort(-predictions.mean)[evenly_spread(len(rows), MOST_SPREAD)[1:-1]]
        rows = np.r_[predictions.mean.argmax(), inner, predictions.mean.argmin()]
    means, cases = zip(*(predicted(v, predictions, row) for row in rows.tolist()), strict=True)
    marks = np.where(predictions.extrapolates[rows], " ▲", "")
    lines = [_line(names[r] + mark, mean) for r, mark, mean in zip(rows, marks, means, strict=True)]
    bars = [(case.lower, case.upper) for case in cases]
    draw = partial(
        ranges.on_bars,
        lines=lines,
        bars=bars,
        name=v.predicted if v.scale == "count" else v.response_axis,
    )
    facts = {"shown": len(rows), "total": len(predictions.mean), "cases": cases[0].exists}
    caption = v.say("predictions_chart_caption", flagged=any(marks), **facts)
    return Figure(caption, [_panel(v, draw, 1, height)])


def _importance(v: FitView, importance: Importance, height: float) -> Figure:
    lines = [
        ranges.Line(
            v.name_of(share.covariate.node), *100 * np.array([*share.interval.ends.values()])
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


def _models(v: FitView, height: float) -> Iterator[Figure]:
    if v.analysis.beside and (claim := compared_across_models(v)) and claim.effect:
        found = across_models(v, claim)
        order = [*filter(None, found), ""]
        lines = [_line(name or v.words.label("main_model"), found[name], 0) for name in order]
        draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
        lacking = [name for name in v.analysis.beside if name not in found]
        caption = v.say("models_chart_caption", name=v.name_and_step(claim.effect), lacking=lacking)
        yield Figure(caption, [_panel(v, draw, 1, height)])
