"""The pipeline of `select`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.findings import AfterSelection, SearchSkipped, ValidationRows
from ...core.options import Options, WeightKind
from ...data.dataset import Dataset
from ...design.building import ModelSpec, build_designs
from ...design.description import account_of, describe_design
from ...design.new_rows import NewRows, read_new_rows
from ...formula.terms import Term
from ...model.dependence.choice import dependence_of
from ...results.commands import SearchResult, Selection
from . import criteria
from .candidates import Candidates
from .searches import SEARCHES, exhaustive_is_feasible
from .sweeps import Path
from .validation import RESAMPLES, Recipe, cross_validation_errors, resample

ROWS_PER_CANDIDATE = 4  # with fewer, BIC keeps falling towards the saturated model


@dataclass(frozen=True)
class Searched:
    path: Path
    scores: dict[str, Array]
    stops: dict[str, int]

    def result(self, terms: Sequence[Term], scale: float) -> SearchResult:
        members = self.path.members[0]
        chosen = {key: list(compress(terms, members[stop])) for key, stop in self.stops.items()}
        errors = np.sqrt(self.scores["cv"]) * scale
        # A path that runs into a saturated model would flatten all the others.
        errors = np.where(errors <= 1.5 * errors[0], errors, np.nan)
        # Exhaustive search has a model per number of columns, so a count of terms can recur.
        best = pd.Series(errors).groupby(members.sum(axis=1)).min()
        return SearchResult(chosen, (best.index.to_numpy(), best.to_numpy()))


def run_selection(spec: ModelSpec, data: Dataset, options: Options) -> Selection:
    if options.weight_kind is WeightKind.FREQUENCY:
        raise InputError(
            "select holds out whole rows, so it takes no frequencies. Give one row per case."
        )
    (design,) = build_designs([spec], data)
    if design.absorbed:
        raise InputError(
            "select cannot absorb factors. Write them as ordinary terms, with + for |."
        )
    candidates = Candidates.of(design, options.folds, options.seed)
    held_out = None
    if options.validation is not None:
        held_out = read_new_rows(design, options.validation, options, "validation")
    rows, width = design.x.shape
    skipped = {
        "backward": "rows" if width >= 0.75 * rows else "",
        "exhaustive": "" if exhaustive_is_feasible(candidates.layout) else "terms",
    }
    findings = [*design.findings]
    findings += [SearchSkipped(search=s, reason=why) for s, why in skipped.items() if why]
    searches = {name: _search(name, candidates) for name in SEARCHES if not skipped.get(name)}
    # BIC needs independent rows, and many of them for each candidate.
    suits_bic = design.rows.is_independent and rows >= ROWS_PER_CANDIDATE * width
    recipe = Recipe(candidates, "bic" if suits_bic else "cv")
    forward = searches["forward"]
    stop = forward.stops[recipe.criterion]
    models = {"validation": forward.path.residual_weights[0, stop]}
    errors = {"apparent": forward.path.rss[0, stop] / rows, **cross_validation_errors(recipe)}
    frequency = None
    if options.resamples:
        units = dependence_of(design.rows).tuned_to([candidates.data @ models["validation"]]).units
        resampled = resample(recipe, units, models["validation"], options.seed)
        errors |= resampled.errors
        frequency = dict(zip(design.formula.terms, resampled.frequency, strict=True))
        models["validation_bagged"] = resampled.bagged_weights
    if held_out:
        errors |= {name: _error_on(held_out, candidates, w) for name, w in models.items()}
        findings.append(ValidationRows(count=len(held_out.x)))
    scale = float(candidates.scales[-1])
    errors = {name: float(np.sqrt(error) * scale) for name, error in errors.items()}
    findings.append(AfterSelection())
    return Selection(
        options,
        design.formula,
        account_of(design.rows),
        design.naming,
        describe_design(design),
        {name: one.result(design.formula.terms, scale) for name, one in searches.items()},
        recipe.criterion,
        candidates.fold_count,
        errors,
        RESAMPLES if options.resamples else 0,
        frequency,
        findings,
    )


def _search(name: str, candidates: Candidates) -> Searched:
    rows, layout = len(candidates.data), candidates.layout
    by_fold = candidates.by_fold(np.ones((1, rows)))
    path = SEARCHES[name](by_fold.sum(axis=1), layout, rows)
    scores = {
        rule.__name__: rule(path, rows)[0] for rule in (criteria.aic, criteria.bic, criteria.gcv)
    }
    scores["cv"] = criteria.cross_validated(SEARCHES[name], by_fold, layout, rows)[0] / rows
    # A redundant term changes no score but for rounding, so the smaller model wins a tie.
    ties = {
        key: values <= values.min() + 1e-10 * abs(values.min()) for key, values in scores.items()
    }
    stops = {key: int(is_best.argmax()) for key, is_best in ties.items()}
    stops["f_test"] = criteria.sequential_f(path, rows, from_the_top=name == "backward")
    return Searched(path, scores, stops)


def _error_on(rows: NewRows, candidates: Candidates, residual_weights: Array) -> float:
    assert rows.y is not None
    data = (
        np.column_stack([rows.x, rows.y - rows.offset]) - candidates.centres
    ) / candidates.scales
    return float(np.average((data @ residual_weights) ** 2, weights=rows.weights))
