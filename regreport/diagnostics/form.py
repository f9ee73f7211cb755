"""Whether the model has the right shape, and where it does not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import fdtrc

from ..core.arrays import (
    Array,
    evenly_spread,
    orthonormal_span,
    span_of_rows,
    standardised,
    unit_columns,
)
from ..core.column import Column
from ..core.options import WeightKind
from ..design.design import Design
from ..formula.evaluator import Evaluator, is_stepwise
from ..formula.nodes import Node
from ..inference.joint import JointTest
from ..model.dependence.base import Geometry
from ..model.fit import Fit
from ..resampling.groups import Groups
from .auxiliary import beyond_model, curve_in_fit

# Every variable and pair is screened, and the most promising are tried beside the model.
MOST_CURVES, MOST_PAIRS = 12, 15
FEW_LEVELS = 5  # for a factor to be tried in an interaction
SEARCH_CELLS = 3e7
RANKING_ROWS = 10_000  # enough to show any term that explains 1% of what is left
NEGLIGIBLE = 0.01  # of the unexplained variation
MOST_CODES = 15  # a number with up to this many values may be a category
SOME_SIGN = 0.03  # a p-value, after the correction for the search
Shape = tuple[str, tuple[Node, ...]]


@dataclass(frozen=True)
class MissingTerm:
    kind: str  # "bend" of the fit, "square", "log", "wave", "levels" or "interaction"
    variables: tuple[Node, ...]
    share: float  # of the unexplained variation that it would explain
    shift: Array  # what it would take out of the residuals
    p_value: float  # robust, and corrected for the search
    classical_p: float  # corrected too
    is_confirmable: bool  # false where the robust test cannot be made

    @property
    def is_found(self) -> bool:
        return self.p_value < SOME_SIGN


@dataclass(frozen=True)
class Form:
    bend: MissingTerm | None = None  # of the fit as a whole
    best: MissingTerm | None = None  # the single term that the model lacks most
    ranked: tuple[Shape, ...] = ()  # all that were tried, the most promising first

    @property
    def evidence(self) -> MissingTerm | None:
        """The clearest sign, if there is anything to test. A term with a name comes first."""
        if self.best and self.best.is_found:
            return self.best
        tested = filter(None, (self.bend, self.best))
        return min(tested, key=lambda term: term.p_value, default=None)


def assess_form(fit: Fit) -> Form:
    geometry = fit.geometry
    if fit.df < 4:
        return Form()
    (ranked, tries), curve, bend = _ranked(fit), curve_in_fit(fit, 2), None
    share = np.sum((fit.residuals @ beyond_model(fit, curve)) ** 2) / np.sum(fit.residuals**2)
    # The robust test is costly, and could not raise a concern about so little.
    if share > NEGLIGIBLE or not fit.family.has_dispersion or not ranked:
        bend = _tested(fit, geometry, ("bend", ()), curve, 2)
    if not ranked:
        return Form(bend)
    columns = shape_columns(fit.design.evaluator(), ranked[0])
    return Form(bend, _tested(fit, geometry, ranked[0], columns, 2 * tries), tuple(ranked))


def _ranked(fit: Fit) -> tuple[list[Shape], int]:
    """By their χ² as a normal score, so that terms of unlike size can be compared.

    Also how many they were picked from.
    """
    design, q, residuals = fit.design, fit.q, fit.residuals
    rows, groups = design.some_rows(max(RANKING_ROWS, 20 * q.shape[1])), fit.basis.absorbed
    groups = groups and Groups.of(groups.codes[rows], fit.root_weights[rows])
    if len(rows) < len(q):
        design, q = design.take(rows), span_of_rows(q, rows)
        residuals = residuals[rows] - q @ (residuals[rows] @ q)
    evaluate, scores = design.evaluator(), {}
    candidates, passed_over = _shortlist(design, residuals * fit.root_weights[rows], fit.df)
    most = int(SEARCH_CELLS // q.size) + 3
    for candidate in candidates[:most]:
        columns = unit_columns(shape_columns(evaluate, candidate) * fit.root_weights[rows, None])
        columns = groups.removed_from(columns) if groups else columns
        if (added := orthonormal_span(columns - q @ (q.T @ columns), 1e-7)).size:
            chi_square = np.sum((residuals @ added) ** 2) / (np.mean(residuals**2) or 1)
            scores[candidate] = np.sqrt(2 * chi_square) - np.sqrt(2 * added.shape[1] - 1)
    tries = len(scores) + passed_over + len(candidates[most:])
    return sorted(scores, key=scores.__getitem__, reverse=True), tries


def _shortlist(design: Design, scores: Array, df: int) -> tuple[list[Shape], int]:
    """The terms worth trying, the most promising first, and how many the screen ruled out."""
    evaluate = design.evaluator()
    main = {term[0]: evaluate(term[0]) for term in design.formula.terms if len(term) == 1}
    plain = {
        node: column
        for node, column in main.items()
        if column.kind != "basis" and len(column.levels) <= FEW_LEVELS
    }
    nodes, promise = list(plain), _products_screen(list(plain.values()), scores)
    bends = dict(zip(nodes, np.diag(promise), strict=True))
    # A basis or a logarithm may bend the wrong way, which only a trial beside the model shows.
    curved = [n for n, column in main.items() if not column.is_categorical]
    curved.sort(key=lambda node: -bends.get(node, np.inf))
    found = [
        (bends.get(node, np.inf), candidate)
        for node in curved[:MOST_CURVES]
        for candidate in _curves(design, node, main[node], df)
    ]
    ones, others = np.triu_indices(len(nodes), 1)
    known = set(map(frozenset, design.formula.terms))
    pairs = (
        (promise[i, j], ("interaction", (nodes[i], nodes[j])))
        for at in np.argsort(-promise[ones, others], kind="stable")
        for i, j in [(ones[at], others[at])]
        if not {*nodes[i].names} & {*nodes[j].names}
        and frozenset((nodes[i], nodes[j])) not in known
    )
    found += islice(pairs, MOST_PAIRS)
    found.sort(key=lambda pair: -pair[0])
    passed_over = len(curved[MOST_CURVES:]) + max(len(ones) - MOST_PAIRS, 0)
    return list(dict.fromkeys(candidate for _, candidate in found)), passed_over


def _products_screen(columns: list[Column], scores: Array) -> Array:
    """How strongly each product of two variables goes with the residuals, by one matrix product."""
    if not columns:
        return np.zeros((0, 0))
    blocks = [
        column.values == np.unique(column.values)[:, None]
        if column.is_categorical
        else column.values[None]
        for column in columns
    ]
    z = np.array([standardised(1.0 * row) for block in blocks for row in block], np.float32)
    strength = np.abs((z * standardised(scores).astype(np.float32)) @ z.T)
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    return np.maximum.reduceat(np.maximum.reduceat(strength, starts), starts, axis=1)


def _curves(design: Design, variable: Node, value: Column, df: int) -> Iterator[Shape]:
    if value.kind != "basis":
        yield "square", (variable, variable)
    if len(variable.names) > 1 or any(map(is_stepwise, variable.walk())):
        return
    node, column = Node("name", variable.names[0]), design.columns[variable.names[0]]
    if column.is_categorical or column.missing.any():
        return
    if column.values.min() > 0 and column.values.max() > 3 * column.values.min():
        yield "log", (node,)
    if (count := len(np.unique(column.values))) > 3 and df >= 20:
        is_coded = count <= min(MOST_CODES, df / 4) and (column.values % 1 == 0).all()
        yield "levels" if is_coded else "wave", (node,)


def shape_columns(evaluate: Evaluator, candidate: Shape) -> Array:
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
    fit: Fit, geometry: Geometry, candidate: Shape, columns: Array, tries: int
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
    df_left = fit.df - count
    classical = fdtrc(count, df_left, share / max(1 - share, 1e-300) * df_left / count)
    p_value = 0.0 if share > 1 - 1e-12 else p_value
    robust, classical = np.fmin(
        tries * np.r_[p_value, classical], 1
    )  # a test not made confirms nothing
    return MissingTerm(*candidate, share, shift, robust, classical, not np.isnan(p_value))


def missed_term(fit: Fit, form: Form) -> MissingTerm | None:
    """The term that the data call for, if any. The robust test can miss what a few rows show."""
    if (sign := form.evidence) and sign.is_found:
        return sign
    # The classical test is far too eager on counts that scatter unevenly, or under survey weights.
    if fit.family.is_multiplicative or fit.design.rows.weight_kind is WeightKind.SAMPLING:
        return None
    terms = filter(None, (form.best, form.bend))
    return next((one for one in terms if one.classical_p < 0.001 and one.share >= 0.1), None)


def has_right_shape(fit: Fit) -> bool:
    return fit.is_perfect or not missed_term(fit, assess_form(fit))
