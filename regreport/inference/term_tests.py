"""Type II tests of each term: classical, robust and by permutation."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, fdtrc

from ..core.arrays import Array, orthonormal_span
from ..core.findings import Finding, PermutationSkipped
from ..formula.terms import term_name
from ..model import budget
from ..model.fit import Fit
from ..results.model import TermTest
from .joint import JointTest
from .pairs_bootstrap import in_chunks
from .pooling import pooled_wald
from .recommended import recommended
from .task import IntervalTask


def term_directions(fit: Fit, index: int) -> Array:
    """Orthonormal directions that the term adds to all the terms that do not contain it."""
    terms = fit.design.formula.terms
    own_variables, size = set(terms[index]), len(terms[index])
    relatives = [
        at for at, term in enumerate(terms) if len(term) > size and own_variables < set(term)
    ]
    outer, both = fit.lost_without(relatives), fit.lost_without([*relatives, index])
    own = both - both @ outer.T @ outer
    return orthonormal_span(own.T, 0.5).T if len(outer) else both


def _classical_p(task: IntervalTask, estimates: Array) -> float:
    """That estimates along orthonormal directions are all zero."""
    df, wald = len(estimates), estimates @ estimates / task.dispersion[0]
    geometry = task.geometry
    return float(
        fdtrc(df, geometry.df, wald / df) if geometry.family.has_dispersion else chdtrc(df, wald)
    )


def joint_p_values(task: IntervalTask, directions: Array, estimates: Array) -> tuple[float, float]:
    """The robust and the classical test that some contrasts are all zero."""
    left, sizes, right = np.linalg.svd(directions, full_matrices=False)
    rank = np.count_nonzero(sizes > 1e-6 * sizes[0])
    along = estimates @ left[:, :rank] / sizes[:rank]
    if task.pooled:
        own = _along(task, right[:rank], along)
        return pooled_wald(own, is_robust=True)[1], pooled_wald(own, is_robust=False)[1]
    test = JointTest(task.geometry.towards(right[:rank]))
    return float(test.p_values(along[:, None], task.residuals)[0]), _classical_p(task, along)


def _along(task: IntervalTask, directions: Array, estimates: Array) -> IntervalTask:
    return replace(task, geometry=task.geometry.towards(directions), estimates=estimates[:, None])


def test_terms(
    fit: Fit, task: IntervalTask, permute: bool, without: Collection[int] = ()
) -> tuple[list[TermTest], list[Finding]]:
    """The terms `without` get no robust test."""
    terms, tests = fit.design.formula.terms, []
    of_term = [term_directions(fit, index) for index in range(len(terms))]
    # For a single direction the test is that of its interval, and all of those go at once.
    singles = [index for index, directions in enumerate(of_term) if len(directions) == 1]
    of_single = {}
    if singles:
        along = np.vstack([of_term[index] for index in singles])
        own = _along(task, along, along @ fit.coordinates)
        of_single = dict(zip(singles, np.ravel(recommended(own).p_value), strict=True))  # type: ignore[arg-type]
    joint_tests: dict[int, JointTest] = {}
    cost = sum(budget.cost_of_response(task.geometry, len(one)) for one in of_term)
    is_small = budget.RESAMPLES * cost <= budget.allowed(task.geometry)
    for index, (term, directions) in enumerate(zip(terms, of_term, strict=True)):
        if not len(directions):  # the term is a combination of the others
            tests.append(TermTest(index, term_name(term), 0, np.nan, np.nan, np.nan))
            continue
        estimates, df = directions @ fit.coordinates, len(directions)
        f_statistic = float(estimates @ estimates / df / task.dispersion[0])
        p_robust = of_single.get(index, np.nan)
        p_value = _classical_p(task, estimates)
        if task.pooled:
            own = _along(task, directions, estimates)
            f_statistic, p_value = pooled_wald(own, is_robust=False)
            if df > 1 and index not in without:
                p_robust = pooled_wald(own, is_robust=True)[1]
        elif (df > 1 or is_small) and index not in without:
            joint = JointTest(task.geometry.towards(directions))
            p_robust = joint.p_values(estimates[:, None], task.residuals)[0] if df > 1 else p_robust
            joint_tests |= {index: joint} if is_small and np.isfinite(joint.df) else {}
        tests.append(TermTest(index, term_name(term), df, f_statistic, p_value, p_robust))
    if not permute or not tests or task.fit or not task.resamples or task.geometry.ways:
        return tests, []
    if task.pooled:
        return tests, [PermutationSkipped(reason="imputed")]
    if task.geometry.dependence.is_ordered:
        return tests, [PermutationSkipped(reason="series")]
    if not is_small or np.ndim(fit.counts):
        return tests, [PermutationSkipped(reason="size")]
    p_values = {index: _permuted(fit, task, joint) for index, joint in joint_tests.items()}
    return [replace(test, p_permutation=p_values.get(test.index, np.nan)) for test in tests], []


def _permuted(fit: Fit, task: IntervalTask, test: JointTest) -> float:
    """Freedman and Lane: rearrange the residuals of the model without the term."""
    geometry = test.geometry
    estimates = geometry.directions @ fit.coordinates
    reduced = fit.residuals + geometry.a @ estimates
    observed = test.statistics(estimates[:, None], task.residuals)[0]
    without = replace(task, geometry=geometry)

    def draw(rng: np.random.Generator, size: int) -> Array:
        errors = geometry.dependence.rearranged(reduced, rng, size)
        refit = without.with_errors(errors)
        return test.statistics(refit.estimates, refit.residuals)

    cells = len(reduced) * (1 if geometry.dependence.is_independent else test.size)
    statistics = in_chunks(task, "permutation", draw, cells)
    return float((1 + np.sum(statistics >= observed * (1 - 1e-9))) / (1 + len(statistics)))
