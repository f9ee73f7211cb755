"""A yes/no response, whose log odds are linear."""

import shlex

import numpy as np
from numpy.random import Generator
from scipy.special import expit, ndtri
from statsmodels.genmod.families import Binomial

from ...core.arrays import Array
from ...core.column import Column, number_text
from ...core.errors import InputError, listed, quoted
from ...core.findings import Event, Finding, WeightsNotCounts
from ...formula.nodes import Node
from ..design import Design
from ..fit import Fit
from .likelihood import LikelihoodFamily

_NOT_EVENTS = ("no", "n", "false", "0", "absent", "negative", "failure", "fail", "failed")
_EVENTS = ("yes", "y", "true", "1", "ja", "oui", "sí", "si", "예")


class Logistic(LikelihoodFamily):
    name, distribution, response_range = "logistic", Binomial, (0, 1)
    estimate, ratio = "log_odds", "odds_ratio"
    topics, panels = ("calibration",), ("binned", "calibration")
    r_call = ("glm", "family = binomial")

    def mean(self, predictor: Array) -> Array:
        return expit(predictor)

    def variance(self, mean: Array) -> Array:
        return mean * (1 - mean)

    def exact_variance(self, predictor: Array) -> Array:
        return expit(predictor) * expit(-predictor)

    def log_likelihood(self, y: Array, predictor: Array, weights: Array) -> Array:
        return -(weights * np.logaddexp(0, (1 - 2 * y) * predictor)).sum(axis=-1)

    def draw(self, predictor: Array, rng: Generator, size: int) -> Array:
        return (rng.logistic(size=(size, len(predictor))) < predictor).astype(float)

    def from_noise(self, mean: Array, noise: Array) -> Array:
        return (noise < ndtri(mean)).astype(float)

    def response(self, node: Node, value: Column) -> tuple[Array, str, list[Finding]]:
        factor = value.as_factor()
        levels = factor.present_levels()
        if len(levels) != 2 or (value.kind == "number" and levels != ("0", "1")):
            if no_values := [level for level in factor.no_values if level in levels]:
                raise InputError(
                    f"{node} has the levels {listed(levels, 4)}, and --family logistic needs two. "
                    f"Give --missing {quoted(no_values[0])} if it stands for no answer."
                )
            last = number_text(value.values.max()) if value.kind == "number" else quoted(levels[-1])
            raise InputError(
                f"--family logistic needs a response that is 0 or 1, TRUE or FALSE, or has two "
                f"levels, and {node} has {listed(levels, 4)}. Name the event, as in "
                f"I({node} == {last}), and give --missing for any level that is no answer."
            )
        other, event = levels
        # R takes the second level, which for No and Ja, or Absent and Attended, is the wrong one.
        if node.kind == "name" and (event.casefold() in _NOT_EVENTS or other.casefold() in _EVENTS):
            other, event = event, other
        y = (factor.values == factor.levels.index(event)).astype(float)
        return y, event, [Event(column=str(node), event=event, other=other, count=y.sum())]

    def refuse_infinite_estimates(self, design: Design, z: Array) -> None:
        if _is_separated(z, design.y):
            _refuse_one_sided_levels(design)
            raise InputError(
                f"{_separating_terms(design)} the outcomes of {design.formula.response} perfectly "
                "in some or all rows (separation), so the odds ratio would be infinite. Merge "
                "small levels, or remove the term."
            )

    def findings(self, fit: Fit) -> list[Finding]:
        column = fit.design.rows.roles.get("weights")
        return [WeightsNotCounts(column=column)] if column else []


def _refuse_one_sided_levels(design: Design) -> None:
    evaluate = design.evaluator()
    for node in (term[0] for term in design.formula.terms if len(term) == 1):
        if (column := evaluate(node)).is_categorical:
            rows, events = (np.bincount(column.codes, y) for y in (None, design.y))
            for count, outcome in ((events, "no row"), (rows - events, "every row")):
                if levels := [
                    column.levels[code] for code in np.flatnonzero((count == 0) & (rows > 0))
                ]:
                    raise InputError(
                        f"Where {node} is {listed(levels, 6)}, {outcome} has the event, so {node} "
                        f"predicts {design.formula.response} perfectly there (separation) and the "
                        "odds ratio would be infinite. Merge small levels, or leave them out with "
                        f"--where {shlex.quote(f'{node} != {quoted(levels[0], 200)}')}."
                    )


def _is_separated(columns: Array, y: Array) -> bool:
    """Whether some direction puts every row on its own side, or on the boundary."""
    from scipy.optimize import linprog

    signed = columns / np.abs(columns).max(axis=0).clip(1e-300) * (2 * y - 1)[:, None]
    signed = np.unique(signed, axis=0)
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.status == 0 and best.fun < -1e-5)


def _separating_terms(design: Design) -> str:
    """Names a set of terms that separates the outcomes, and has no term to spare."""
    term_of = np.array([coefficient.term for coefficient in design.coefficients])
    x = design.x - design.formula.intercept * (term_of >= 0) * design.x.mean(axis=0)
    needed = list(range(len(design.formula.terms)))
    for term in reversed(needed.copy()):
        fewer = [other for other in needed if other != term]
        if fewer and _is_separated(x[:, np.isin(term_of, [-1, *fewer])], design.y):
            needed = fewer
    names = [":".join(map(str, design.formula.terms[term])) for term in needed]
    return " and ".join(names) + (" predicts" if len(names) == 1 else " together predict")


FAMILY = Logistic()
