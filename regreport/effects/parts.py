"""Splits the change in an effect between two nested models among the added variables (Gelbach).

A variable's part is the smaller model's effect when its fitted contribution is the response.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import cycle

import numpy as np
from scipy.special import stdtrit

from ..core.arrays import Array
from ..formula.nodes import Node
from ..inference.recommended import bounds_around_zero, recommended
from ..results.estimands import Change
from ..results.intervals import Interval
from ..results.questions import Explained
from .model import Model


def parts_of(change: Change, smaller: Model, main: Model) -> list[Explained]:
    """None are given unless both are fitted by least squares, and they add up."""
    small, large = smaller.fit.design.formula, main.fit.design.formula
    shared, every = ({frozenset(term) for term in one.terms} for one in (small, large))
    is_nested = shared <= every and {*small.absorbed} <= {*large.absorbed}
    if not (is_nested and main.fit.family.is_least_squares) or change.settles:
        return []
    added = defaultdict(list)
    for at, term in enumerate(large.terms):
        if frozenset(term) not in shared:
            added[tuple(one.node for one in main.covariates if at in one.terms) or term].append(at)
    absorbed = [
        node.parts[0] for term in large.absorbed if term not in small.absorbed for node in term
    ]
    if not (added or absorbed):
        return []
    sets = zip(cycle(smaller.fit.completed or [smaller.fit]), main.fit.completed or [main.fit])
    found = np.array([
        _in_one_set(change, replace(smaller, fit=one), replace(main, fit=other), [*added.values()])
        for one, other in sets
    ])  # fmt: skip
    estimates, halves = found[:, 0].mean(axis=0), np.sqrt(np.mean(found[:, 1] ** 2, axis=0))
    if (count := len(found)) > 1:  # Rubin's rules
        between = found[:, 0].std(axis=0, ddof=1) * np.sqrt(1 + 1 / count)
        halves = np.hypot(halves, stdtrit(count - 1, (1 + main.level) / 2) * between)
    names: list[list[Node]] = [*map(list, added), absorbed]
    parts = [
        Explained(by, Interval(x, x - half, x + half), by is absorbed)
        for by, x, half in zip(names, estimates, halves, strict=True)
        if by
    ]
    raw, adjusted = smaller.estimate(change), main.estimate(change)
    rest = raw - adjusted - sum(one.interval.estimate for one in parts)
    return parts if abs(rest) <= (0.02 if count > 1 else 1e-6) * (abs(raw) + abs(adjusted)) else []


def _in_one_set(change: Change, smaller: Model, main: Model, groups: list[list[int]]) -> Array:
    """The parts and their half widths, for each group of terms and then for the absorbed factors.

    A part errs in how the contribution goes with the variable, and in the contribution's own
    coefficients. The first depends on the predictors alone, so the two errors are unrelated.
    """
    fit, (_, raw), (_, own) = main.fit, smaller.measure(change), main.measure(change)
    if raw is None or own is None:
        return np.full((2, len(groups) + 1), np.nan)
    x = fit.design.x[:, fit.basis.kept] * fit.root_weights[:, None]
    gradient = smaller.fit.q @ raw @ x - own @ fit.basis.r
    members = np.array([np.isin(fit.term_of, terms) for terms in groups]).reshape(-1, fit.rank)
    contributions = np.c_[x @ (members * fit.estimates).T, fit.absorbed_part * fit.root_weights]
    towards = replace(smaller.task, geometry=smaller.task.geometry.towards(raw[None]))
    task = towards.with_errors(contributions)
    estimates = np.r_[(members * gradient) @ fit.estimates, task.estimates[0, -1]]
    first = recommended(task).upper[0] - task.estimates[0]
    directions = np.vstack([members * gradient, -gradient]) @ fit.basis.back
    second = bounds_around_zero(main.task, directions).upper[:, 0]
    # An error that is exactly zero has no interval, and so has one that cannot be measured.
    is_known = smaller.interval(change).exists and main.interval(change).exists
    halves = np.hypot(np.nan_to_num(first), np.nan_to_num(second))
    return np.array([estimates, halves if is_known else halves * np.nan])
