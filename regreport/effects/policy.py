"""The one effect that a difference in differences is about."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..core.column import Column
from ..core.errors import InputError, quoted
from ..core.options import Options
from ..data.header import name_key
from ..design.design import Design
from ..design.sample import checked_clusters
from ..formula.nodes import Node
from ..inference.estimates import Contrasts
from ..periods.event_study import study
from ..periods.rollout import Rollout, role_columns, rollouts
from ..periods.times import times_of
from ..results.estimands import Policy, Step, Variable
from ..results.periods import EventStudy
from .claims import Claim
from .model import Model
from .questions import Questions


@dataclass(frozen=True)
class PolicyEffect:
    claim: Claim
    rollout: Rollout
    study: EventStudy | None  # None where the model is too wide for one


def _find_rollout(design: Design, unused: Mapping[str, Column]) -> tuple[int, Rollout] | None:
    found = rollouts(design, times_of(design, unused))
    return next(((term, one) for term, one in found if one.stays_on and one.has_comparison), None)


def asked_rollout(design: Design, typed: str, unused: Mapping[str, Column]) -> tuple[int, Rollout]:
    """That of --event-study."""
    if not (design.family.is_least_squares or design.family.is_multiplicative):
        raise InputError("--event-study is for the linear and Poisson families.")
    if design.gaps or design.rows.second_clusters or design.earlier_responses:
        raise InputError(
            "--event-study leaves out one cluster at a time and predicts the treated rows, so it "
            "cannot be used with imputed values, two ways of clustering or a lagged response."
        )
    terms, wanted = design.formula.terms, {name_key(part) for part in typed.split(":")}
    found = [
        (term, one)
        for term, one in rollouts(design, times_of(design, unused), is_asked=True)
        if wanted <= {name_key(name) for v in terms[term] for name in (str(v), *v.names)}
    ]
    if usable := [pair for pair in found if pair[1].stays_on and pair[1].has_comparison]:
        return usable[0]
    if found and not (first := found[0][1]).stays_on:
        row = int(np.argmax((first.since >= 0) & ~first.is_on))
        raise InputError(
            f"--event-study needs a treatment that stays on, and {quoted(typed)} is off again in "
            f"row {design.rows.numbers[row]}."
        )
    raise InputError(
        f"--event-study needs {quoted(typed)} to be a two-valued term with no lag or interaction, "
        "which comes on in some units while others are untreated, beside baselines for units and "
        "periods: y ~ law | firm + year. The periods must be numbers, dates or months."
    )


def for_event_study(design: Design, typed: str, unused: Mapping[str, Column]) -> Design:
    """The design with the periods, and clustered by the unit unless other clusters are given."""
    switch = asked_rollout(design, typed, unused)[1].switch
    if switch.period in unused:  # every refit needs them
        design = replace(design, columns={**design.columns, switch.period: unused[switch.period]})
    unit = switch.unit
    if design.rows.clusters or not unit:
        return design
    clusters = checked_clusters(unit, {**role_columns(design), **design.columns}[unit].as_factor())
    roles = {**design.rows.roles, "cluster": unit}
    return replace(design, rows=replace(design.rows, roles=roles, clusters=clusters))


def policy_effect(
    model: Model,
    contrasts: Contrasts,
    unused: Mapping[str, Column],
    options: Options,
    questions: Questions,
) -> PolicyEffect | None:
    """The effect, unless the design is of another kind or another question was asked."""
    design, typed = model.fit.design, options.event_study
    is_suited = design.family.is_least_squares or design.family.is_multiplicative
    if not typed and (not is_suited or options.compare or options.contrast):
        return None
    found = asked_rollout(design, typed, unused) if typed else _find_rollout(design, unused)
    if not found or model.fit.is_perfect:
        return None
    term, rollout = found
    about = tuple(one for one in model.covariates if term in one.terms)
    if (
        not typed
        and questions.focus
        and not {one.node for one in about} & {one.node for one in questions.focus}
    ):
        return None
    policy = _policy(model, term, rollout, bool(typed))
    estimate, direction = model.measure(policy)
    if direction is None or not about:
        return None
    claim = Claim(policy, contrasts.add(direction, estimate, is_own=bool(typed)), about)
    with suppress(InputError):
        return PolicyEffect(claim, rollout, study(design, rollout, policy, model.level))
    return PolicyEffect(claim, rollout, None)


def _policy(model: Model, term: int, rollout: Rollout, by_event_study: bool) -> Policy:
    """Its weights are the difference of changes in each of the term's columns."""
    design, (first, *others) = model.fit.design, rollout.switch.conditions
    places = [at for at, one in enumerate(design.coefficients) if one.term == term]
    x, is_on = design.x[:, places], rollout.is_on
    variable, weights = first.variable, x[is_on].mean(axis=0) - x[~is_on].mean(axis=0)
    if others or rollout.switch.first is not None:
        is_treated = rollout.starts[rollout.units] < len(rollout.labels)
        is_after = rollout.periods >= rollout.beginnings[0]
        weights = sum(
            (1 if who == when else -1) * x[(is_treated == who) & (is_after == when)].mean(axis=0)
            for who in (True, False)
            for when in (True, False)
        )
        parts = design.formula.terms[term]
        variable = Variable(Node("chain", parts=parts, tags=("*",)), "number", has_groups=True)
    else:
        weights = np.sign(weights) * np.ptp(x, axis=0)
    step = Step("between")
    if variable.levels:
        step = Step("level", 2 * first.value - 1, 1 - first.value)
    names = (design.coefficients[at].name for at in places)
    return Policy(
        model.scale,
        variable,
        step,
        switch=rollout.switch,
        weights=tuple(zip(names, map(float, weights), strict=True)),
        by_event_study=by_event_study,
    )
