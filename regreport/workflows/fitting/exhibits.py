"""Works out what only a document shows: curves, plots, summaries and the R code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...answers.estimation import Estimation
from ...core.arrays import Array
from ...core.smoothing import smooth
from ...core.text_width import needs_full_width
from ...design.description import describe_design
from ...diagnostics.plots import plots_of
from ...effects.covariates import Covariate
from ...effects.curves import Profile, moderator_of, profiles_along
from ...effects.model import Model
from ...effects.steps import ordinary_step
from ...results.estimands import Change, Estimand, Scale
from ...results.exhibits import WIDE_RANGE, Curve, Curves, Exhibits, Line
from ...results.fit import Results
from ...results.intervals import Estimate
from ...results.quantity import Quantity
from .analysis import Analysis
from .r_code import r_code
from .r_reading import needs_tidying

MOST_CURVES = 6  # on the later pages
FAN_LINES = 120
FEWEST_FOR_A_FAN = 30  # rows; the refits of fewer run wild, and hide them
NAMED_ROWS = 3
UNLIKE_STEPS = 2.5  # times an ordinary step, or that part of one


def exhibits_of(analysis: Analysis, results: Results, group: str) -> Exhibits:
    estimation, evidence, design = analysis.estimation, analysis.evidence, analysis.fit.design
    covariates, shows = estimation.model.covariates, results.options.shows
    worth = _worth_a_chart(estimation, covariates)
    is_taken = results.headline_question or estimation.policy
    headline = [] if is_taken else _on_page_one(analysis)
    is_whole_model = len(headline) == len(worth) == 1
    waiting = [one for one in worth if all(one is not drawn for drawn in headline)]
    ranked = list(dict.fromkeys(one.change.variable for one in results.effects_by_rank))
    chosen = sorted((one.variable for one in waiting), key=ranked.index)[:MOST_CURVES]
    later = [one for one in waiting if one.variable in chosen and shows("technical")]
    top_rows = evidence.influence.top_rows[:NAMED_ROWS].tolist() if evidence else []
    return Exhibits(
        description=describe_design(design),
        headline=[_curves(analysis, one, is_whole_model) for one in headline],
        comparable=[] if is_taken or headline else _comparable(estimation, results),
        is_whole_model=is_whole_model,
        curves=[_curves(analysis, one) for one in later],
        undrawn=len(waiting) - len(chosen),
        response=design.y if design.family.has_identity_link and not covariates else None,
        means={one.node: estimation.means(one) for one in _with_means(estimation, results)},
        draws=_draws(analysis),
        plots=plots_of(evidence) if evidence and shows("diagnostics") else {},
        named_rows={row: design.rows.name(row) for row in top_rows},
        r_code=r_code(analysis.fit, results.options, group, analysis.completion),
        needs_tidying=needs_tidying(design),
    )


def _worth_a_chart(estimation: Estimation, covariates: Sequence[Covariate]) -> list[Covariate]:
    """Two variables that interact share one chart, along whichever has more values."""
    estimable = {effect.covariate.node for effect in estimation.effects}
    covariates = [covariate for covariate in covariates if covariate.node in estimable]
    kept, drawn_within = set(), set()
    for covariate in sorted(covariates, key=lambda one: -(len(one.column.levels) or np.inf)):
        if covariate.node not in drawn_within:
            kept.add(covariate.node)
            if moderator := moderator_of(covariate, estimation.model.covariates):
                drawn_within.add(moderator.node)
    return [covariate for covariate in covariates if covariate.node in kept]


def _on_page_one(analysis: Analysis) -> list[Covariate]:
    """The variables that are drawn over the data, where a few pictures can hold them all."""
    estimation = analysis.estimation
    covariates = estimation.model.covariates
    stated = {c.covariate.node for c in analysis.answer.claims if c.covariate}
    if not (stated or estimation.options.solve_for):
        return []
    wanted = [one for one in covariates if one.node in stated or not estimation.questions.focus]
    charted = _worth_a_chart(estimation, wanted)
    if charted[1:] and any(needs_full_width(one.column.levels) for one in charted):
        return []
    is_crowded = any(len(one.column.levels) > 3 or moderator_of(one, covariates) for one in charted)
    return charted if len(charted) <= (2 if is_crowded else 3) else []


def _comparable(estimation: Estimation, results: Results) -> list[Quantity]:
    """Effects that share an axis are drawn for ordinary steps, unless theirs nearly are."""
    model, stated = estimation.model, results.claims
    if len({one.estimand.variable for one in stated if type(one.estimand) is Change}) < 2:
        return []
    found, is_unlike = [], False
    for one in stated:
        change, covariate = one.change, model.covariate(one.change.variable)
        step = ordinary_step(covariate, change.step) if covariate else change.step
        is_unlike |= not 1 / UNLIKE_STEPS <= step.size / change.step.size <= UNLIKE_STEPS
        if step != change.step:
            change = replace(change, step=step)
            one = replace(one, estimand=change, recommended=Estimate(**model.interval(change).ends))
        found.append(one)
    return found if is_unlike else []


def _with_means(estimation: Estimation, results: Results) -> Iterator[Covariate]:
    yield from (one for one in estimation.model.covariates if one.variable in results.tabled_groups)
    for comparison, shown in zip(
        estimation.questions.comparisons, results.comparisons, strict=True
    ):
        is_charted = any(shown is one for one in results.charted_questions)
        if shown.has_means and (shown.is_listed or is_charted):
            yield comparison.covariate


def _draws(analysis: Analysis) -> dict[Estimand, Array]:
    if not (draws := analysis.estimation.task.shared.get("pairs")) or analysis.options.event_study:
        return {}
    return {
        claim.estimand: claim.estimand.worded(at.estimate + at.scale * draws.moves[at.index, 0])
        for claim in analysis.answer.claims
        if not np.isnan(draws.std_error[(at := claim.target).index, 0])
    }


def _curves(analysis: Analysis, covariate: Covariate, is_alone: bool = False) -> Curves:
    """A chart that stands alone has a fan of refits. The others have a line through their dots."""
    estimation = analysis.estimation
    fit, scale, values = estimation.fit, estimation.model.scale, covariate.column.values
    by = moderator_of(covariate, estimation.model.covariates)
    is_logged = any(
        e.covariate is covariate and e.step.kind == "percent" for e in estimation.effects
    )
    is_wide = is_logged and values.max() > WIDE_RANGE * values.min()
    stated = [one.estimand for one in analysis.answer.claims if one.covariate is covariate]
    named = [x for one in stated if isinstance(one, Change) for x in (one.step.start, one.step.end)]
    profiles, curves = profiles_along(fit, estimation.task, covariate, by, named), []
    draws = estimation.task.shared.get("pairs")
    is_one_line = len(profiles) == 1 and not covariate.has_groups
    for profile in profiles:
        x, y = _dots(estimation.model, covariate, profile)
        mean, lower, upper = map(scale.original, (profile.mean, profile.lower, profile.upper))
        curve = Curve(profile.group, profile.x, mean, lower, upper, (x, scale.original(y)))
        if is_one_line and not is_alone and len(profile.x) > 2 and not scale.is_binned:
            grid, trend = smooth(np.log(x) if is_wide else x, y)
            curve = replace(curve, trend=(np.exp(grid) if is_wide else grid, scale.original(trend)))
        has_fan = fit.family.has_identity_link and fit.cases >= FEWEST_FOR_A_FAN
        if is_one_line and is_alone and draws and has_fan:
            moves = fit.basis.r @ draws.moves[: fit.rank, 0, :FAN_LINES]
            curve = replace(
                curve, fan=scale.original(profile.mean[:, None] + profile.directions @ moves)
            )
        curves.append(curve)
    return Curves(covariate.variable, by.variable if by else None, curves, is_wide)


def _dots(model: Model, covariate: Covariate, profile: Profile) -> Line:
    """The rows, adjusted for the other variables. Chances and counts are averaged in bins."""
    fit, rows = model.fit, profile.rows
    x = covariate.column.values[rows]
    if not len(profile.x) or (model.scale.is_binned and covariate.has_groups):
        return x[:0], x[:0]
    along, weights = np.interp(x, profile.x, profile.mean), fit.design.weights[rows]
    y, fitted = fit.design.y[rows], fit.fitted[rows]
    if fit.family.is_multiplicative:
        return _binned(x, along * (y / fitted), weights * fitted)
    if not model.scale.is_binned:
        return x, np.clip(along + (y - fitted), *_bounds(fit.design.y, model.scale))
    x, y = _binned(x, along + (y - fitted), weights)
    return x, y.clip(0, 1)


def _bounds(y: Array, scale: Scale) -> tuple[float, float]:
    """A scale ends where several rows stand at its end. Amounts end at zero."""
    low, high = (end if np.sum(y == end) > 2 else np.nan for end in (y.min(), y.max()))
    floor = 0 if scale.kind == "plain" and y.min() >= 0 else -np.inf
    return np.fmax(low, floor), np.fmin(high, np.inf)


def _binned(x: Array, y: Array, weights: Array) -> tuple[Array, Array]:
    """Single outcomes and small counts show nothing, but their average among neighbours does."""
    count = int(np.clip(max(len(x), weights.sum()) / 25, 3, 20))
    edges = np.quantile(x, np.linspace(0, 1, count + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, x) + (x > x.min()), return_inverse=True)[1]
    x, y = (np.bincount(bins, weights * values) / np.bincount(bins, weights) for values in (x, y))
    return x, y
