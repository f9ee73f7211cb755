"""Prediction error with the whole search repeated, so that no row helps to choose its own model."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...core.arrays import Array, ratio
from ...core.streams import stream
from ...core.threads import in_threads, slices
from ...resampling.units import Units
from .candidates import Candidates
from .criteria import bic, cross_validated
from .searches import forward

RESAMPLES = 200  # gives each term's frequency to within 4 points
CHUNK_CELLS = 4_000_000


@dataclass(frozen=True)
class Recipe:
    """The recommended search: forward, and stopped by BIC or by cross-validation."""

    candidates: Candidates
    criterion: str

    def run(self, counts: Array) -> tuple[Array, Array]:
        """For each row of counts, the terms chosen and the weights that give the residuals."""
        layout, rows = self.candidates.layout, counts.sum(axis=1, keepdims=True)
        by_fold = self.candidates.by_fold(counts)
        path = forward(by_fold.sum(axis=1), layout, int(rows.mean()))
        if self.criterion == "cv":
            scores = cross_validated(forward, by_fold, layout, int(rows.mean()))
        else:
            scores = bic(path, rows)
        chosen = (np.arange(len(counts)), scores.argmin(axis=1))
        return path.members[chosen], path.residual_weights[chosen]

    def chunks(self, count: int) -> list[slice]:
        rows, width = self.candidates.data.shape
        return slices(count, min(CHUNK_CELLS // (rows + self.candidates.fold_count * width**2), 50))


@dataclass(frozen=True)
class Resampled:
    """Mean squared errors are in units of the response's variance."""

    frequency: Array  # per term
    errors: dict[str, float]
    bagged_weights: Array


def cross_validation_errors(recipe: Recipe) -> dict[str, float]:
    candidates = recipe.candidates
    data, folds = candidates.data, candidates.folds
    residuals, baseline = np.empty((2, len(data)))
    for chunk in recipe.chunks(candidates.fold_count):
        training = folds != np.arange(chunk.start, chunk.stop)[:, None]
        for used, weights in zip(training, recipe.run(1.0 * training)[1], strict=True):
            residuals[~used] = data[~used] @ weights
            mean = data[used, 0] @ data[used, -1] / candidates.weights[used].sum()
            baseline[~used] = data[~used, -1] - mean * data[~used, 0]
    return {"cv": float(np.mean(residuals**2)), "cv_mean_only": float(np.mean(baseline**2))}


def resample(recipe: Recipe, units: Units, chosen_weights: Array, seed: int) -> Resampled:
    data = recipe.candidates.data

    def run(chunk: slice) -> tuple[Array, ...]:
        rng = stream(seed, "select", chunk.start)
        counts = units.by_row(units.counts(rng, chunk.stop - chunk.start))
        members, weights = recipe.run(counts)
        unseen = np.where(counts == 0, weights @ data.T, 0)
        tallies = np.array([(counts == 0).sum(axis=0), unseen.sum(axis=0), (unseen**2).sum(axis=0)])
        return members.sum(axis=0), weights.sum(axis=0), tallies

    chunks = in_threads("Repeating the search", run, recipe.chunks(RESAMPLES))
    chosen, weights, tallies = reduce(lambda total, more: tuple(map(np.add, total, more)), chunks)
    times, sums, squares = tallies[:, tallies[0] > 0]
    residuals = data @ chosen_weights
    apparent, out_of_bag = float(np.mean(residuals**2)), float(np.mean(squares / times))
    # Efron and Tibshirani: the error if predictions and responses were paired at random.
    total = data[:, -1] @ data[:, -1] - (data[:, 0] @ data[:, -1]) ** 2 / len(data)
    no_information = 2 * total / len(data) - apparent
    capped = min(out_of_bag, no_information)
    overfit = np.clip(np.nan_to_num(ratio(capped - apparent, no_information - apparent)), 0, 1)
    simple = 0.368 * apparent + 0.632 * out_of_bag
    errors = {
        "out_of_bag": out_of_bag,
        "632": simple,
        "632_plus": simple + (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit),
        "bagged": float(np.mean((sums / times) ** 2)),
    }
    return Resampled(chosen / RESAMPLES, errors, weights / RESAMPLES)
