"""A yes/no response, whose log odds are linear."""

import numpy as np
from numpy.random import Generator
from scipy.special import entr, expit, gammaln, logit, ndtri
from statsmodels.genmod.families import Binomial

from ...core.arrays import Array
from ...core.column import Column, number_text
from ...core.errors import InputError, listed, literal, quoted
from ...core.findings import Event, Finding
from ...core.options import WeightKind
from ...design.design import Design
from ...design.sample import Sample
from ...formula.nodes import Node
from ..dependence.base import Dependence
from ..fit import Fit
from .likelihood import LikelihoodFamily, by_ranks, levels_without, way_out

LONGEST_STEP = 8.0  # in log odds: a full Newton step can overshoot far from the optimum
_NOT_EVENTS = ("no", "n", "false", "0", "absent", "negative", "failure", "fail", "failed")
_EVENTS = ("yes", "y", "true", "1", "ja", "oui", "sí", "si", "예")


class Logistic(LikelihoodFamily):
    name, distribution, response_range = "logistic", Binomial, (0, 1)
    estimate, ratio = "log_odds", "odds_ratio"
    takes_trials = True
    panels = ("binned", "calibration")
    r_call = ("glm", "family = binomial")

    def mean(self, predictor: Array) -> Array:
        return expit(predictor)

    def variance(self, mean: Array) -> Array:
        return mean * (1 - mean)

    def exact_variance(self, predictor: Array) -> Array:
        return expit(predictor) * expit(-predictor)

    def level(self, design: Design) -> float:
        """A large offset would start every chance at a bound, from which the steps swing wildly."""
        offset = design.shares @ (design.offset + np.zeros(len(design.y)))
        return float(logit(np.clip(design.shares @ design.y, 1e-6, 1 - 1e-6)) - offset)

    def overshoot(self, predictor: Array, move: Array) -> Array:
        """A row may come all the way back to zero, but not fly far past it."""
        return np.abs(move) * (predictor * move <= 0) / (np.abs(predictor) + LONGEST_STEP)

    def log_likelihood(self, y: Array, predictor: Array, weights: Array) -> Array:
        losses = np.logaddexp(0, -np.abs(predictor)) + ((predictor > 0) - y) * predictor
        return -(weights * (losses - entr(y) - entr(1 - y))).sum(axis=-1)

    def of_perfect_fit(self, design: Design) -> float:
        if design.rows.weight_kind is not WeightKind.TRIALS:
            return 0.0
        y, trials = design.y, design.weights
        ways = gammaln(trials + 1) - gammaln(trials * y + 1) - gammaln(trials * (1 - y) + 1)
        return float(np.sum(ways - trials * (entr(y) + entr(1 - y))))

    def draw(self, predictor: Array, weights: Array, rng: Generator, size: int) -> Array:
        if np.ndim(weights):
            return (
                rng.binomial(weights.astype(int), expit(predictor), (size, len(predictor)))
                / weights
            )
        return (rng.logistic(size=(size, len(predictor))) < predictor).astype(float)

    def like_data(self, fit: Fit, dependence: Dependence, rng: Generator, runs: int) -> Array:
        noise, chance = dependence.latent_noise(fit.residuals, rng, runs).T, fit.fitted
        if fit.design.rows.weight_kind is not WeightKind.TRIALS:
            return (noise < ndtri(chance)).astype(float)
        # Each row's own chance varies as much as it takes to give the scatter that was seen.
        trials = fit.design.weights
        shared = np.clip((fit.sigma**2 - 1) / max(trials.mean() - 1, 1e-9), 1e-9, 0.9)
        shapes = (side.clip(1e-12) * (1 / shared - 1) for side in (chance, 1 - chance))
        chances = rng.beta(*shapes, size=noise.shape)  # type: ignore[call-overload]
        return by_ranks(rng.binomial(trials.astype(int), chances) / trials, noise)

    def response(self, node: Node, value: Column, rows: Sample) -> tuple[Array, str, list[Finding]]:
        if rows.weight_kind is WeightKind.TRIALS or rows.outcomes is not None:
            return value.values, "", []
        factor = value.as_factor()
        levels = factor.present_levels()
        if len(levels) != 2 or (value.kind == "number" and levels != ("0", "1")):
            if no_values := [level for level in factor.no_values if level in levels]:
                raise InputError(
                    f"{node} has the levels {listed(levels, 4)}, and --family logistic needs two. "
                    f"Give --missing {quoted(no_values[0])} if it stands for no answer.",
                    [{"missing": [no_values[0]]}],
                )
            last = (
                number_text(value.values.max()) if value.kind == "number" else literal(levels[-1])
            )
            raise InputError(
                f"--family logistic needs a response that is 0 or 1, TRUE or FALSE, or has two "
                f"levels, and {node} has {listed(levels, 4)}. Name the event, as in "
                f"I({node} == {last}), and give --missing for any level that is no answer. "
                "For a share, give its trials as --weights."
            )
        other, event = levels
        # R takes the second level, which for No and Ja, or Absent and Attended, is the wrong one.
        if node.kind == "name" and (event.casefold() in _NOT_EVENTS or other.casefold() in _EVENTS):
            other, event = event, other
        y = (factor.values == factor.levels.index(event)).astype(float)
        return (
            y,
            event,
            [Event(column=str(node), event=event, other=other, count=rows.cases_among(y))],
        )

    def refuse_infinite_estimates(self, design: Design, z: Array) -> None:
        if _is_separated(z, design.y):
            _refuse_one_sided_levels(design)
            raise InputError(
                f"{_separating_terms(design)} the outcomes of {design.formula.response} perfectly "
                "in some or all rows (separation), so the odds ratio would be infinite. Merge "
                "small levels, or remove the term."
            )


def _refuse_one_sided_levels(design: Design) -> None:
    for counts, outcome in ((design.y, "no row"), (1 - design.y, "every row")):
        if found := levels_without(design, counts):
            node, levels = found
            raise InputError(
                f"Where {node} is {listed(levels, 6)}, {outcome} has the event, so {node} "
                f"predicts {design.formula.response} perfectly there (separation) and the "
                f"odds ratio would be infinite. {way_out(node, levels[0])}"
            )


def _is_separated(columns: Array, y: Array) -> bool:
    """Whether some direction puts every row on its own side, or on the boundary."""
    from scipy.optimize import linprog

    signed = columns / np.abs(columns).max(axis=0).clip(1e-300)
    signed = np.unique(np.vstack([signed[y > 0], -signed[y < 1]]), axis=0)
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
