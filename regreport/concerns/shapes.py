"""Formulas that might have the shape that a model lacks, ranked by how well they fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from ..core.arrays import Array, evenly_spread, standardised
from ..core.errors import InputError
from ..design.building import with_formula
from ..design.design import Design
from ..design.weights import FEW_VALUES
from ..diagnostics.form import MOST_CODES, Form
from ..formula.evaluator import is_stepwise
from ..formula.nodes import Node
from ..formula.syntax import parse
from ..formula.terms import Term
from ..model.dependence.choice import dependence_of
from ..model.families.base import estimator_of
from ..model.fit import Fit
from ..model.fitting import fit_model

RANKING_CELLS = 100_000  # rows × coefficients: enough to tell one shape from another
MOST_SUSPECTS = 2
MOST_INTERACTIONS = 6
# What a spline must gain in BIC over a shape that can be put into words.
HARD_TO_READ = 4


def better_shapes(fit: Fit, form: Form) -> dict[Node, float]:
    """The formulas with a lower AIC than the model's, best first, each with its fall in BIC."""
    design = fit.design
    trees = list(dict.fromkeys(_formulas(design, form)))
    most = max(RANKING_CELLS // fit.q.shape[1], 5 * fit.q.shape[1])
    sample = design.take(design.some_rows(most)) if len(design.y) > most else design
    current = _criteria(sample, design.formula.tree_with(design.formula.terms), fit.sigma)
    gains = {tree: current - _criteria(sample, tree, fit.sigma) for tree in trees}
    better = sorted((tree for tree in trees if gains[tree][1] > 0), key=lambda t: -gains[t][0])
    return {tree: gains[tree][0] * len(design.y) / len(sample.y) for tree in better}


def _criteria(design: Design, tree: Node, sigma: float) -> Array:
    """BIC and AIC, on the scale of the design's own response."""
    try:
        other = fit_model(with_formula(design, tree, {}), is_refit=True)
    except InputError:
        return np.full(2, 1e300)
    misfit = np.nan_to_num(
        estimator_of(other).misfit(other, sigma), nan=-1e300
    )  # a perfect fit has none
    if other.design.formula.response != design.formula.response:  # the Jacobian of the logarithm
        misfit += 2 * np.sum(other.counts * np.log(design.y))
    if any(node.is_call("ns") for node in tree.walk()):
        misfit += HARD_TO_READ
    return misfit + other.rank * np.array([np.log(other.cases), 2])


def logged_response(design: Design) -> Node | None:
    response = design.formula.response
    is_plain = (
        response.kind == "name" and not design.formula.offsets and design.family.has_identity_link
    )
    is_rating = len(np.unique(design.y[:5000])) <= min(FEW_VALUES, len(design.y) / 3)
    return shaped("log(x)", response) if is_plain and design.y.min() > 0 and not is_rating else None


def shaped(text: str, column: Node) -> Node:
    return parse(text).with_nodes({Node("name", "x"): column})


def _formulas(design: Design, form: Form) -> Iterator[Node]:
    formula, logged = design.formula, logged_response(design)
    if not formula.has_constant:
        yield replace(formula, intercept=True).tree_with(formula.terms)
    curved = (v[0] for kind, v in form.ranked if kind != "interaction" and len(v[0].names) == 1)
    suspects = list(dict.fromkeys(Node("name", node.names[0]) for node in curved))
    suspects = [node for node in suspects if not design.columns[node.text].is_categorical]
    for column in suspects[:MOST_SUSPECTS]:
        for shape in _shapes(design, column, every=column == suspects[0]):
            yield formula.tree_with(_reshaped(formula.terms, column, shape))
    mains = [term[0] for term in formula.terms if len(term) == 1]
    pairs = [variables for kind, variables in form.ranked if kind == "interaction"][:2]
    if not suspects:
        pairs += list(combinations(mains, 2))[:MOST_INTERACTIONS]
    yield from (formula.tree_adding(pair) for pair in pairs)
    if logged:
        terms = formula.terms
        yield formula.tree_with(terms, logged)
        for column in suspects[:4]:
            if _is_wide(design, column):
                terms = _reshaped(terms, column, ["log(x)"])
                yield formula.tree_with(terms, logged)


def _is_wide(design: Design, node: Node) -> bool:
    """Whether its logarithm exists, and differs much from a straight line."""
    column = design.columns[node.text]
    return column.kind == "number" and 0 < 2 * column.values.min() < column.values.max()


def _shapes(design: Design, node: Node, every: bool) -> Iterator[list[str]]:
    values, is_wide = design.columns[node.text].values, _is_wide(design, node)
    count = len(np.unique(values[evenly_spread(len(values), 5000)]))
    if is_wide or values.min() == 0:
        yield ["log(x)" if is_wide else "log1p(x)"]
    yield ["x", "I(x^2)"]
    if not every:
        return
    if is_wide or values.min() == 0:
        yield ["sqrt(x)"]
    if is_wide:
        yield ["I(1/x)"]
        yield ["log(x)", "I(log(x)^2)"]
    if count <= MOST_CODES:
        yield ["factor(x)"]
    is_skewed = values.min() >= 0 and values.max() > 5 * np.median(values)
    inner = "x" if not is_skewed else "log(x)" if is_wide else "log1p(x)"
    # Related rows count for less, or the spline would merely trace each cluster's own level.
    ranks = standardised(rankdata(values))[:, None]
    rows = len(values) / max(dependence_of(design.rows).variance_ratio(ranks, 0.5)[0], 1)
    yield from (
        [f"ns({inner}, df = {df})"] for df in (3, 4, 6, 9) if count > df + 1 and rows >= 6 * df
    )


def _reshaped(terms: Sequence[Term], column: Node, shape: list[str]) -> tuple[Term, ...]:
    """The terms with every smooth function of the column replaced, so that none pile up."""

    def is_of_column(variable: Node) -> bool:
        return variable.names == column.names and not any(map(is_stepwise, variable.walk()))

    reshaped = (
        tuple(dict.fromkeys(shaped(text, column) if is_of_column(v) else v for v in term))
        for term in terms
        for text in shape
    )
    return tuple(dict.fromkeys(reshaped))
