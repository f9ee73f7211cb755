"""The pipeline of `select`."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.findings import AfterSelection, Finding, SearchSkipped, ValidationRows
from ...core.options import Options
from ...data.dataset import Dataset
from ...formula.terms import Term
from ...model.design import Design, build_designs
from ...model.new_rows import NewRows, read_new_rows
from ...model.spec import ModelSpec
from . import criteria
from .candidates import Candidates
from .searches import SEARCHES, exhaustive_is_feasible
from .sweeps import Path
from .validation import Recipe, cross_validation_errors, resample

ROWS_PER_CANDIDATE = 4  # with fewer, BIC keeps falling towards the saturated model


@dataclass(frozen=True)
class Searched:
    path: Path
    scores: dict[str, Array]
    stops: dict[str, int]

    def chosen(self, criterion: str) -> Array:
        return self.path.members[0, self.stops[criterion]]


@dataclass(frozen=True)
class Selection:
    options: Options
    design: Design
    searches: dict[str, Searched]
    criterion: str  # with the forward search, the recommended one
    folds: int
    response_scale: float
    errors: dict[str, float]  # root mean squares, in the response's units
    frequency: Array | None
    findings: list[Finding]

    def terms(self, search: str = "forward", criterion: str = "") -> list[Term]:
        members = self.searches[search].chosen(criterion or self.criterion)
        return [self.design.formula.terms[index] for index in np.flatnonzero(members)]


def run_selection(spec: ModelSpec, data: Dataset, options: Options) -> Selection:
    if options.weight_kind == "frequency":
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
    suits_bic = design.rows.dependence.is_independent and rows >= ROWS_PER_CANDIDATE * width
    recipe = Recipe(candidates, "bic" if suits_bic else "cv")
    forward = searches["forward"]
    stop = forward.stops[recipe.criterion]
    models = {"validation": forward.path.residual_weights[0, stop]}
    errors = {"apparent": forward.path.rss[0, stop] / rows, **cross_validation_errors(recipe)}
    frequency = None
    if options.resamples:
        units = design.rows.dependence.tuned_to([candidates.data @ models["validation"]]).units
        resampled = resample(recipe, units, models["validation"], options.seed)
        errors |= resampled.errors
        frequency, models["validation_bagged"] = resampled.frequency, resampled.bagged_weights
    if held_out:
        errors |= {name: _error_on(held_out, candidates, w) for name, w in models.items()}
        findings.append(ValidationRows(count=len(held_out.x)))
    scale = float(candidates.scales[-1])
    errors = {name: float(np.sqrt(error) * scale) for name, error in errors.items()}
    findings.append(AfterSelection())
    folds = candidates.fold_count
    return Selection(
        options, design, searches, recipe.criterion, folds, scale, errors, frequency, findings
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
