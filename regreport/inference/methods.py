"""The table of interval methods, and the one filter that decides which of them run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.findings import Finding, MethodsSkipped
from ..core.options import PAIRS
from ..model import budget
from ..model.dependence.base import Dependence, Geometry
from ..model.dependence.independent import Independent
from . import fixed_design, likelihood, pairs_bootstrap, sandwiches
from .pooling import pool_resamples, pooled_bounds
from .task import Bounds, IntervalTask


@dataclass(frozen=True)
class Method:
    compute: Callable[[IntervalTask], Bounds]
    is_random: bool = False
    suits_any_dependence: bool = False  # else only those that list it
    suits_any_family: bool = True  # else only those that list it
    assumes_equal_spread: bool = False


METHODS = {
    "classical": Method(sandwiches.classical, assumes_equal_spread=True),
    "jackknife": Method(sandwiches.robust),
    "hac": Method(sandwiches.robust),
    "pairs_normal": Method(pairs_bootstrap.pairs_normal, True, True),
    "pairs_pivotal": Method(pairs_bootstrap.pairs_pivotal, True, True),
    "pairs_percentile": Method(pairs_bootstrap.pairs_percentile, True, True),
    "hc1": Method(sandwiches.hc1),
    "hc2": Method(sandwiches.hc2),
    "hc3": Method(sandwiches.hc3),
    "cr1": Method(sandwiches.cr1),
    "cr2": Method(sandwiches.cr2),
    "newey_west": Method(sandwiches.newey_west),
    "profile": Method(likelihood.profile, suits_any_family=False, assumes_equal_spread=True),
    "pairs_bca": Method(pairs_bootstrap.pairs_bca, True, True),
    "pairs_studentized": Method(pairs_bootstrap.pairs_studentized, True, True, False),
    "residual": Method(fixed_design.residual, True, False, False, assumes_equal_spread=True),
    "wild": Method(fixed_design.wild, True, True, False),
    "parametric": Method(fixed_design.parametric, True, False, False, assumes_equal_spread=True),
}


def suits(method: str, dependence: Dependence) -> bool:
    is_listed = METHODS[method].suits_any_dependence or method in dependence.methods
    return is_listed and method not in dependence.unsuited_methods


def _needs_dummies(method: str, geometry: Geometry) -> bool:
    if not geometry.absorbed:
        return False
    if method == "cr2":
        is_weighted = geometry.family.is_least_squares and np.ptp(geometry.root_weights) > 0
        return bool(is_weighted) or not geometry.absorbs_within_units
    is_refitted = method in ("profile", "parametric") and not geometry.family.is_least_squares
    return is_refitted or (method == "pairs_studentized" and not geometry.absorbs_within_units)


def _is_affordable(method: str, task: IntervalTask) -> bool:
    geometry = task.geometry
    if method in (*PAIRS, "pairs_bca"):
        cost = budget.RESAMPLES * pairs_bootstrap.cost_of_resample(geometry)
        return cost <= budget.allowed(geometry, budget.WHOLE)
    responses = {
        "profile": 25 * len(geometry.directions),
        "pairs_studentized": 4 * budget.RESAMPLES,
        "residual": budget.RESAMPLES / 2,
        "wild": budget.RESAMPLES,
        "parametric": budget.RESAMPLES if task.fit else 0,
    }
    cost = responses.get(method, 0) * budget.cost_of_response(geometry, len(geometry.directions))
    return cost <= budget.allowed(geometry)


def compute_methods(task: IntervalTask, names: Sequence[str]) -> dict[str, Bounds]:
    closed = {name: METHODS[name].compute for name in names if not METHODS[name].is_random}
    bounds = pooled_bounds(task, closed)
    if task.pooled and len(closed) < len(names):
        pool_resamples(task)
    return {name: bounds.get(name) or METHODS[name].compute(task) for name in names}


def choose_methods(task: IntervalTask, asked: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """The methods to run, and why others were skipped."""
    geometry = task.geometry
    always = ("classical", geometry.dependence.recommended)
    chosen: list[str] = []
    skipped: dict[str, list[str]] = {}
    for name, method in METHODS.items():
        if name in always:
            reason = ""
        elif asked and name not in asked:
            continue
        elif not (method.suits_any_family or name in geometry.family.methods):
            reason = "family"
        elif not suits(name, geometry.dependence):
            is_weighted = geometry.dependence.is_independent and suits(name, Independent(0))
            reason = "weights" if is_weighted else geometry.dependence.name
            reason = "two_way" if geometry.dependence.ways else reason
        elif task.pooled and name not in PAIRS and (method.is_random or name == "profile"):
            reason = "imputed"
        elif _needs_dummies(name, geometry):
            reason = "absorbed"
        elif method.is_random and not task.resamples:
            reason = "no_resamples"
        else:
            reason = "" if asked or _is_affordable(name, task) else "size"
        if not reason:
            chosen.append(name)
        # An unsuited method is mentioned only if it was asked for.
        elif asked or reason in ("size", "no_resamples") or (reason == "two_way" and name in PAIRS):
            skipped.setdefault(reason, []).append(name)
    return chosen, [MethodsSkipped(why, names) for why, names in skipped.items()]
