"""Whether the model has the right shape, and what to try if it does not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import fdtrc

from ..arrays import Array, evenly_spread
from ..formula.nodes import Node
from ..inference.joint import JointTest
from ..inference.problem import Geometry
from ..model.fit import Fit
from .auxiliary import beyond_model, fit_powers, standardised

MOST_SEARCHED = 12
SEARCH_CELLS = 3e7
POWERS = {-1.0: "1/{}", 0.0: "log({})", 0.5: "sqrt({})", 2.0: "I({}^2)"}


@dataclass(frozen=True)
class Addition:
    """A term that the model lacks."""

    kind: str  # "bend" of the fit, "square", "log" or "interaction"
    variables: tuple[Node, ...]
    share: float  # of the unexplained variation that it would explain
    largest_shift: float  # in the fit, for all but the 2% of rows where it is largest
    p_value: float  # robust, and corrected for the search
    classical_p: float  # corrected too


@dataclass(frozen=True)
class Form:
    bend: Addition | None  # of the fit as a whole
    remedy: Addition | None  # the best single term
    power: float | None  # Box-Cox, if clearly better than the response as it stands

    @property
    def evidence(self) -> Addition | None:
        """None where the model leaves nothing to test."""
        tested = filter(None, (self.bend, self.remedy))
        return min(tested, key=lambda addition: addition.p_value, default=None)


def assess_form(fit: Fit, geometry: Geometry) -> Form:
    if fit.df < 4:
        return Form(None, None, None)
    bend = _tested(fit, geometry, "bend", (), fit_powers(fit, 2), 2)
    candidates = list(_candidates(fit))[: int(SEARCH_CELLS // fit.q.size) + 3]
    added = (beyond_model(fit, _columns(fit, variables)) for _, variables in candidates)
    gains = [np.sum((fit.residuals @ basis) ** 2) for basis in added]
    remedy = None
    if gains:
        kind, variables = candidates[int(np.argmax(gains))]
        remedy = _tested(
            fit, geometry, kind, variables, _columns(fit, variables), 2 * len(candidates)
        )
    return Form(bend, remedy, box_cox_power(fit))


def _candidates(fit: Fit) -> Iterator[tuple[str, tuple[Node, ...]]]:
    terms = fit.design.formula.terms
    evaluate = fit.design.evaluator()
    main = [term[0] for term in terms if len(term) == 1][:MOST_SEARCHED]
    values = {node: evaluate(node) for node in main}
    numbers = [node for node in main if values[node].kind in ("number", "date")]
    for node in numbers:
        x = values[node].values
        yield "square", (node, node)
        if node.kind == "name" and x.min() > 0 and x.max() > 3 * x.min():
            yield "log", (node,)
    small = [node for node in main if node in numbers or 0 < len(values[node].levels) <= 5]
    small = [node for node in small if values[node].kind != "basis"]
    for pair in combinations(small[:6], 2):
        if not set(pair[0].names) & set(pair[1].names):
            yield "interaction", pair


def _columns(fit: Fit, variables: tuple[Node, ...]) -> Array:
    """The product of two variables, or the logarithm of one."""
    values = list(map(fit.design.evaluator(), variables))
    if len(values) == 1:
        return standardised(np.log(values[0].values))[:, None]
    one, other = (
        value.values[:, None] == np.unique(value.values)[1:]
        if value.is_categorical
        else standardised(value.values)[:, None]
        for value in values
    )
    return (1.0 * one[:, :, None] * other[:, None, :]).reshape(len(one), -1)


def _tested(
    fit: Fit, geometry: Geometry, kind: str, variables: tuple[Node, ...], columns: Array, tries: int
) -> Addition | None:
    added = beyond_model(fit, columns)
    count = added.shape[1]
    if not 0 < count < fit.df - 1:
        return None
    gains = fit.residuals @ added
    shift = added @ gains
    q = np.hstack([fit.q, added])
    larger = replace(geometry, q=q, directions=np.eye(q.shape[1])[-count:], large_factor=None)
    share = float(gains @ gains / (fit.residuals @ fit.residuals))
    p_value = JointTest(larger).p_values(gains[:, None], (fit.residuals - shift)[:, None])[0]
    if share > 1 - 1e-12:
        p_value = 0.0
    if np.isnan(p_value):
        return None
    largest = float(np.quantile(np.abs(shift / fit.root_weights), 0.98))
    spare = fit.df - count
    classical = fdtrc(count, spare, share / max(1 - share, 1e-300) * spare / count)
    return Addition(
        kind, variables, share, largest, *np.minimum(tries * np.r_[p_value, classical], 1)
    )


def box_cox_power(fit: Fit) -> float | None:
    design = fit.design
    is_plain = design.formula.response.kind == "name" and not design.formula.offsets
    if fit.is_logistic or not is_plain or design.y.min() <= 0 or not fit.spans_constant:
        return None
    rows = evenly_spread(len(fit.q), max(20_000, 20 * fit.q.shape[1]))
    logs = np.log(design.y[rows]) - np.log(design.y[rows]).mean()
    if np.ptp(logs) > 50:
        return None
    powers = [1.0, *POWERS]
    responses = np.column_stack([np.expm1(p * logs) / p if p else logs for p in powers])
    responses *= fit.root_weights[rows, None]
    left = responses - fit.q[rows] @ np.linalg.lstsq(fit.q[rows], responses)[0]
    deviances = len(rows) * np.log(np.sum(left**2, axis=0).clip(1e-300))
    best = int(deviances.argmin())
    return powers[best] if deviances[0] - deviances[best] > max(10, 0.05 * len(rows)) else None
