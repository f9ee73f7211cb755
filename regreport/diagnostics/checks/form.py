"""Whether the model has the right shape, and where it does not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from scipy.special import fdtrc

from ...core.arrays import Array, evenly_spread, orthonormal_span, standardised, unit_columns
from ...formula.evaluator import Evaluator, is_stepwise
from ...formula.nodes import Node
from ...inference.joint import JointTest
from ...model.design import Design
from ...model.fit import Fit
from ...model.geometry import Geometry
from ...resampling.groups import Groups
from .auxiliary import beyond_model, fit_powers

MOST_SEARCHED = 12  # variables, which make 66 interactions
SEARCH_CELLS = 3e7
RANKING_ROWS = 10_000  # enough to show any term that explains 1% of what is left
NEGLIGIBLE = 0.01  # of the unexplained variation
MOST_CODES = 15  # a number with up to this many values may be a category
Candidate = tuple[str, tuple[Node, ...]]


@dataclass(frozen=True)
class MissingTerm:
    kind: str  # "bend" of the fit, "square", "log", "wave", "levels" or "interaction"
    variables: tuple[Node, ...]
    share: float  # of the unexplained variation that it would explain
    shift: Array  # what it would take out of the residuals
    largest_shift: float  # in the fit, for all but the 2% of rows where it is largest
    p_value: float  # robust, and corrected for the search
    classical_p: float  # corrected too


@dataclass(frozen=True)
class Form:
    bend: MissingTerm | None = None  # of the fit as a whole
    best: MissingTerm | None = None  # the single term that the model lacks most
    ranked: tuple[Candidate, ...] = ()  # all that were tried, the most promising first

    @property
    def evidence(self) -> MissingTerm | None:
        """None where the model leaves nothing to test. A term that can be named comes first."""
        if self.best and self.best.p_value < 0.01:
            return self.best
        tested = filter(None, (self.bend, self.best))
        return min(tested, key=lambda term: term.p_value, default=None)


def assess_form(fit: Fit, geometry: Geometry) -> Form:
    if fit.df < 4:
        return Form()
    ranked, curve, bend = _ranked(fit), fit_powers(fit, 2), None
    share = np.sum((fit.residuals @ beyond_model(fit, curve)) ** 2) / np.sum(fit.residuals**2)
    # The robust test is costly, and could not raise a concern about so little.
    if share > NEGLIGIBLE or not fit.family.has_dispersion or not ranked:
        bend = _tested(fit, geometry, ("bend", ()), curve, 2)
    if not ranked:
        return Form(bend)
    columns = _columns(fit.design.evaluator(), ranked[0])
    return Form(bend, _tested(fit, geometry, ranked[0], columns, 2 * len(ranked)), tuple(ranked))


def _ranked(fit: Fit) -> list[Candidate]:
    """By their χ² as a normal score, so that terms of unlike size can be compared."""
    design, q, residuals = fit.design, fit.q, fit.residuals
    rows, groups = design.some_rows(max(RANKING_ROWS, 20 * q.shape[1])), fit.basis.absorbed
    groups = groups and Groups.of(groups.codes[rows], fit.root_weights[rows])
    if len(rows) < len(q):
        design, q = design.take(rows), orthonormal_span(q[rows])
        residuals = residuals[rows] - q @ (residuals[rows] @ q)
    evaluate, scores = design.evaluator(), {}
    for candidate in islice(_candidates(design, fit.df), int(SEARCH_CELLS // q.size) + 3):
        columns = unit_columns(_columns(evaluate, candidate) * fit.root_weights[rows, None])
        columns = groups.removed_from(columns) if groups else columns
        if (added := orthonormal_span(columns - q @ (q.T @ columns), 1e-7)).size:
            chi_square = np.sum((residuals @ added) ** 2) / (np.mean(residuals**2) or 1)
            scores[candidate] = np.sqrt(2 * chi_square) - np.sqrt(2 * added.shape[1] - 1)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _candidates(design: Design, df: int) -> Iterator[Candidate]:
    evaluate = design.evaluator()
    main = [term[0] for term in design.formula.terms if len(term) == 1][:MOST_SEARCHED]
    values = {node: evaluate(node) for node in main}
    numbers = [node for node in main if values[node].kind in ("number", "date")]
    yield from (("square", (node, node)) for node in numbers)
    smooth = (
        node for node in main if len(node.names) == 1 and not any(map(is_stepwise, node.walk()))
    )
    columns = {Node("name", name): design.columns[name] for node in smooth for name in node.names}
    columns = {n: c for n, c in columns.items() if not (c.is_categorical or c.missing.any())}
    for node, column in columns.items():
        if column.values.min() > 0 and column.values.max() > 3 * column.values.min():
            yield "log", (node,)
    small = [node for node in main if node in numbers or 0 < len(values[node].levels) <= 5]
    small = [node for node in small if values[node].kind != "basis"]
    for pair in combinations(small[:6], 2):
        if not set(pair[0].names) & set(pair[1].names):
            yield "interaction", pair
    for node, column in columns.items():
        count = len(np.unique(column.values))
        if count > 3 and df >= 20:
            is_coded = count <= min(MOST_CODES, df / 4) and (column.values % 1 == 0).all()
            yield "levels" if is_coded else "wave", (node,)


def _columns(evaluate: Evaluator, candidate: Candidate) -> Array:
    kind, variables = candidate
    values = list(map(evaluate, variables))
    x = values[0].values
    if kind == "log":
        # The rows that were ranked may have missed a zero.
        return standardised(np.log(np.maximum(x, x[x > 0].min())))[:, None]
    if kind == "levels":
        return 1.0 * (x[:, None] == np.unique(x[evenly_spread(len(x), 5000)])[1:])
    if kind == "wave":  # it levels off at both ends, so far-out rows cannot dominate it
        low, middle, high = np.quantile(x[evenly_spread(len(x), 5000)], [0.1, 0.5, 0.9])
        bounded = np.tanh(2 * (x - middle) / (high - low or np.ptp(x)))
        return np.column_stack([bounded, bounded * bounded, bounded * bounded * bounded])
    one, other = (
        value.values[:, None] == np.unique(value.values)[1:]
        if value.is_categorical
        else standardised(value.values)[:, None]
        for value in values
    )
    return (1.0 * one[:, :, None] * other[:, None, :]).reshape(len(one), -1)


def _tested(
    fit: Fit, geometry: Geometry, candidate: Candidate, columns: Array, tries: int
) -> MissingTerm | None:
    added = beyond_model(fit, columns)
    count = added.shape[1]
    if not 0 < count < fit.df - 1:
        return None
    gains = fit.residuals @ added
    shift = added @ gains
    q = np.hstack([fit.q, added])
    larger = geometry.on_basis(q, np.eye(q.shape[1])[-count:])
    share = float(gains @ gains / (fit.residuals @ fit.residuals))
    p_value = JointTest(larger).p_values(gains[:, None], (fit.residuals - shift)[:, None])[0]
    moves = np.delete(shift / fit.root_weights, [] if fit.set_aside is None else fit.set_aside)
    largest = float(np.quantile(np.abs(moves), 0.98))
    df_left = fit.df - count
    classical = fdtrc(count, df_left, share / max(1 - share, 1e-300) * df_left / count)
    # Where the robust test cannot be made, it confirms nothing.
    p_value = 0.0 if share > 1 - 1e-12 else np.nan_to_num(p_value, nan=1)
    return MissingTerm(
        *candidate, share, shift, largest, *np.minimum(tries * np.r_[p_value, classical], 1)
    )
