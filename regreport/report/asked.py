"""Page one's answers to contrasts, predictions, importance and other models."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from markupsafe import Markup

from ..diagnostics.verdict.claims import Claim, together
from ..diagnostics.verdict.statements import Statement
from ..effects.comparisons import Comparison
from ..effects.covariates import Covariate
from ..effects.predictions import Predictions
from ..effects.questions import variables_in
from ..formula.nodes import Node, Shifted
from ..inference.estimates import Interval
from ..inference.expressions import Expression
from ..workflows.fit import Analysis
from .document import plain
from .phrases import phrase_of
from .view import FitView

MOST_SAID = 3  # scenarios with a sentence each
MOST_INPUTS = 3  # that can name a scenario

Said = tuple[dict[str, Any], Markup]  # the facts for the JSON, and the sentence


def unanswered(v: FitView) -> Iterator[Said]:
    stated = [claim.contrast for claim in v.analysis.claims]
    for contrast in v.analysis.questions.contrasts:
        if not any(contrast is other for other in stated):
            value = contrast.expression.shown(
                contrast.target.estimate if contrast.target else np.nan
            )
            facts = {"kind": "contrast", "name": contrast.name or contrast.text, "clear": False}
            text = v.say("no_contrast", name=v.contrast_name(contrast), value=value)
            yield facts | {"estimate": value}, text
    for comparison in v.analysis.questions.comparisons:
        if comparison.lost and comparison.is_asked:
            facts = {"kind": "none", "variable": comparison.covariate.name, "clear": False}
            name = v.name_of(comparison.covariate.node)
            yield facts, v.say("lost_comparisons", variable=name, names=lost_names(v, comparison))


def lost_names(v: FitView, comparison: Comparison) -> list[Markup]:
    covariate, names = comparison.covariate, []
    for step, within in comparison.lost:
        level, reference = (v.level_of(covariate, x) for x in (step.end, step.start))
        name = f"{level} {v.words.label('against')} {reference}" if step.is_fixed else ""
        names.append(v.in_group(name or v.name_of(covariate.node), within))
    return names


def claims_of(v: FitView, comparison: Comparison) -> list[Claim]:
    return together(comparison.effects, v.analysis.estimates, v.analysis.options.level)


def ranking_of(v: FitView, statement: Statement) -> dict[str, Any] | None:
    """Which group is on top, where page one has room to say so."""
    comparison = statement.comparison
    if not comparison or not (comparison.is_asked or len(v.analysis.answer.statements) <= 2):
        return None
    covariate, estimates = comparison.covariate, v.analysis.estimates
    means = v.means(covariate)
    if covariate.cutoffs or covariate.nesting or len(means) < len(covariate.column.levels):
        return None
    low, *_, top = sorted(means, key=lambda code: means[code].estimate)
    claims = claims_of(v, comparison)
    steps = [c.effect.step for c in claims if c.effect and not c.interval(estimates).sign]
    return {
        "ends": [(v.level_of(covariate, code), means[code]) for code in (top, low)],
        "unclear": [[v.level_of(covariate, x) for x in (s.end, s.start)] for s in steps],
        "rivals": [
            v.level_of(covariate, s.start + s.end - top) for s in steps if top in (s.start, s.end)
        ],
        "pairs": len(claims),
    }


@dataclass(frozen=True)
class Side:
    """One of the two things that a contrast sets against each other."""

    name: str
    estimate: float
    slope_of: Covariate | None  # if it is just a variable's effect per unit


def sides_of(v: FitView, expression: Expression) -> list[Side]:
    fit, sides = v.analysis.fit, []
    for side in expression.sides:
        slope_of = _slope_of(v, side)
        name = v.name_of(slope_of.node) if slope_of else v.written(side)
        sides.append(Side(name, side.on(fit)[0], slope_of))
    return sides


def _slope_of(v: FitView, side: Expression) -> Covariate | None:
    fit = v.analysis.fit
    found = variables_in(side, fit, v.analysis.covariates)
    if len(found) != 1 or v.scale != "plain" or found[0].has_groups:
        return None
    own = [at for at, one in enumerate(v.design.coefficients) if one.term in found[0].terms]
    is_plain = all(use.bare == found[0].node for use in found[0].uses)
    return found[0] if is_plain and sorted(side.columns(fit)) == own else None


def _levels_of(v: FitView, expression: Expression) -> list[str]:
    """The two levels whose gap the contrast is, where it is just that."""
    fit = v.analysis.fit
    own = [v.design.coefficients[at] for at in expression.columns(fit)]
    found = variables_in(expression, fit, v.analysis.covariates)
    is_gap = (
        len(own) == len(expression.sides) == 2 and not expression.is_ratio and v.scale == "plain"
    )
    if not (is_gap and len(found) == len(found[0].terms) == 1 and own[0].term == own[1].term):
        return []
    return [v.naming.level(found[0].node, one.levels[0]) for one in own if found[0].column.levels]


def contrast_sentence(v: FitView, statement: Statement, remark: str) -> Markup:
    (claim,) = statement.claims
    assert claim.contrast
    expression, sides = claim.contrast.expression, sides_of(v, claim.contrast.expression)
    terms = {v.design.coefficients[at].term for at in expression.columns(v.analysis.fit)}
    units = [v.naming.unit(side.slope_of.node) for side in sides if side.slope_of]
    return v.say(
        "contrast_sentence",
        name=claim.contrast.name,
        written=v.written(expression),
        sides=sides,
        units=units if len(units) == 2 and v.family.has_identity_link else [],
        is_ratio=expression.is_ratio,
        neutral=expression.shown(0),
        levels=_levels_of(v, expression),
        partly=v.names_of([d.node for d in v.analysis.variables_of(claim) if {*d.terms} - terms]),
        interval=v.interval(claim),
        clear=statement.is_clear,
        remark=remark,
    )


def scenario_names(v: FitView, predictions: Predictions, in_sentence: bool = False) -> list[str]:
    """By --id, or else by the values in which they differ."""
    columns = {n: c for n, c in predictions.columns.items() if np.ptp(c.values) > 0}
    columns = columns or predictions.columns
    columns = {n: c for n, c in columns.items() if not isinstance(n, Shifted)} or columns

    def name(row: int) -> str:
        if predictions.ids and predictions.ids[row]:
            return plain(v.say("scenario", name=predictions.ids[row], in_sentence=in_sentence))
        if not 0 < len(columns) <= MOST_INPUTS:
            return plain(v.say("scenario", number=row + 1, in_sentence=in_sentence))
        values = [(v.naming.column(n), v.cell(n, c, row)) for n, c in columns.items()]
        return plain(v.say("scenario_by_values", values=values, in_sentence=in_sentence))

    return [name(row) for row in range(len(predictions.mean))]


def predicted(v: FitView, predictions: Predictions, row: int) -> tuple[Interval, Interval]:
    """The mean and a single case, as they are worded."""
    factor = 100 if v.scale == "chance" else 1
    mean, lower, upper = (
        factor * x[row] for x in (predictions.mean, predictions.lower, predictions.upper)
    )
    ends = (predictions.case_lower[row], predictions.case_upper[row])
    return Interval(mean, lower, upper), Interval(
        mean, *(ends if factor == 1 else (np.nan, np.nan))
    )


def prediction_sentences(v: FitView) -> Iterator[Said]:
    if not (found := v.analysis.predictions):
        return
    names, count = scenario_names(v, found, True), len(found.mean)
    rows = (
        range(count) if count <= MOST_SAID else [int(found.mean.argmax()), int(found.mean.argmin())]
    )
    for place, row in enumerate(dict.fromkeys(rows)):
        mean, case = predicted(v, found, row)
        facts = {"kind": "prediction", "row": row + 1, "clear": not found.extrapolates[row]}
        ends = Interval(found.mean[row], found.lower[row], found.upper[row]).ends
        yield facts | ends, v.say(
            "prediction_sentence",
            name=names[row],
            mean=mean,
            case=case,
            extrapolates=found.extrapolates[row],
            among=count * (count > MOST_SAID),
            is_first=place == 0,
        )  # fmt: skip
    if v.analysis.verdict and np.isfinite(found.error):
        error = v.analysis.scale.change(found.error) if v.scale == "log" else found.error
        others = int(found.extrapolates.sum() - found.extrapolates[list(rows)].sum())
        text = v.say("prediction_error", error=error, flagged=others, baseline=_spread(v))
        yield {"kind": "prediction_error", "clear": True, "estimate": found.error}, text


def _spread(v: FitView) -> float:
    """The error of predicting the average for every row."""
    y, shares = v.design.y, v.design.shares
    spread = float(np.sqrt(shares @ ((y - shares @ y) ** 2 + v.family.takes_trials * y * (1 - y))))
    return float(v.analysis.scale.change(spread)) if v.scale == "log" else spread


def importance_sentence(v: FitView) -> Iterator[Said]:
    if not (found := v.analysis.importance):
        return
    top, *others = found.shares
    rivals = others[: len(others) - top.ahead_of]
    settled = [share.ahead_of == len(others) - place for place, share in enumerate(found.shares)]
    facts = {"kind": "importance", "variable": top.covariate.name, "clear": not rivals}
    yield facts | top.interval.ends, v.say(
        "importance_sentence",
        shares=[(v.name_of(share.covariate.node), share.interval) for share in found.shares],
        total=v.analysis.summary.r_squared,
        rivals=[v.name_of(share.covariate.node) for share in rivals],
        settled=int(np.cumprod(settled).sum()),
    )  # fmt: skip


def compared_across_models(v: FitView) -> Claim | None:
    """The first effect on page one that another model has too."""
    claims = (s.claims[0] for s in v.analysis.answer.statements if s.has_direction and not s.by)
    return next((claim for claim in claims if len(across_models(v, claim)) > 1), None)


def across_models(v: FitView, claim: Claim) -> dict[str, Interval]:
    """As it is worded. The main model has no name, and one of another response is left out."""
    found = {"": claim.interval(v.analysis.estimates)}
    for name, other in v.analysis.beside.items():
        if (
            claim.effect
            and _has_same_response(v, other)
            and (own := other.counterpart(claim.effect))
        ):
            found[name] = own.widened(claim.widening)
    return {name: v.worded(one) for name, one in found.items() if np.isfinite(one.estimate)}


def _has_same_response(v: FitView, other: Analysis) -> bool:
    theirs, ours = other.fit.design.formula, v.design.formula
    return (theirs.response, theirs.offsets) == (ours.response, ours.offsets)


def _contrast_across_models(v: FitView, claim: Claim) -> dict[str, Interval]:
    """In the other models that have its coefficients, where those mean the same."""
    found, own = {}, _terms_with(v.analysis, claim)
    for name, other in v.analysis.beside.items():
        if claim.contrast and _has_same_response(v, other):
            interval = other.contrast(claim.contrast)
            if interval and _terms_with(other, claim) == own:
                found[name] = interval
    return found


def _terms_with(model: Analysis, claim: Claim) -> set[frozenset[Node]]:
    terms = model.fit.design.formula.terms
    return {frozenset(terms[at]) for one in model.variables_of(claim) for at in one.terms}


def _variables(model: Analysis) -> dict[Node, tuple[Node, ...]]:
    """With the ways in which each enters."""
    absorbed = {node.parts[0]: () for term in model.fit.design.formula.absorbed for node in term}
    return absorbed | {covariate.node: covariate.uses for covariate in model.covariates}


def beside_sentence(v: FitView, statement: Statement) -> Iterator[Said]:
    claim, models = statement.claims[0], v.analysis.beside
    if not models:
        return
    if contrasted := _contrast_across_models(v, claim):
        signs = {one.sign for one in (*contrasted.values(), v.analysis.estimates.of(claim.target))}
        worded = {name: v.worded(one, claim) for name, one in contrasted.items()}
        facts = {"kind": "models", "name": plain(v.name(claim)), "clear": signs in ({1}, {-1})}
        yield facts, v.say("contrast_beside", models=worded)
    compared, is_last = compared_across_models(v), statement is v.analysis.answer.statements[-1]
    if is_last and not (compared or any(_contrast_across_models(v, c) for c in v.analysis.claims)):
        is_unlike = not any(_has_same_response(v, other) for other in models.values())
        text = v.say("unlike_models", names=list(models), other_response=is_unlike)
        yield {"kind": "models", "clear": False}, text
    if not (claim.effect and claim is compared):
        return
    said, found = phrase_of(v, claim), across_models(v, claim)
    own = _variables(v.analysis)
    uses = {name: _variables(model) for name, model in models.items()}
    covariate = claim.effect.covariate
    # A model is an unadjusted one if it lacks other variables, and treats this one alike.
    added = {
        name: [node for node in own if node not in uses[name]]
        for name in filter(None, found)
        if set(uses[name]) < set(own)
        and Counter(uses[name][covariate.node]) == Counter(covariate.uses)
    }
    plainest = max(added, key=lambda name: len(added[name]), default="")
    signs = {interval.sign for interval in found.values()}
    facts = {"kind": "models", "variable": covariate.name}
    yield facts | {"clear": signs in ({1}, {-1})}, v.say(
        "beside_sentence",
        models={name: replace(said, interval=one) for name, one in found.items()},
        plainest=plainest,
        added=v.names_of(added.get(plainest, [])),
        of_several=bool(statement.groups),
        faulty=[n for n, m in models.items() if not m.verdict or m.verdict.grade == "problem"],
    )  # fmt: skip
