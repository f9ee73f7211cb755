"""Reads all that a fit needs from files, so that the rest can run in another process."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...core.column import Column
from ...core.errors import InputError, concerning, quoted
from ...core.findings import Ignored
from ...core.options import Options
from ...data.dataset import Dataset
from ...design.building import ModelSpec, build_designs, with_formula
from ...design.design import Design
from ...design.gaps import refuse_unimputable
from ...design.new_rows import NewRows, read_new_rows
from ...design.sample import SOME_LOSS
from ...design.unused_columns import ignored_columns, unused_columns
from ...effects import importance
from ...effects.covariates import find_covariates
from ...effects.predictions import refuse_too_many
from ...effects.questions import named
from ...effects.solving import unknown_of
from ...formula.syntax import parse
from ...imputation.chains import Completion, complete

MOST_UNASKED_CELLS = 500_000  # rows × coefficients: up to here imputing doubles a run at most


@dataclass(frozen=True)
class Job:
    design: Design
    unused: Mapping[str, Column]
    unused_left_out: Mapping[str, Column]  # on the rows with a missing value
    options: Options
    scenarios: NewRows | None = None
    beside: Mapping[str, "Job"] = field(default_factory=dict)
    # With the missing values treated the other way: imputed, or their rows left out.
    other: "Job | None" = None
    completion: Completion | None = None


def prepare(spec: ModelSpec, data: Dataset, options: Options) -> Job:
    if options.predict is not None and options.id and not data.has(options.id):
        spec = replace(spec, roles={r: name for r, name in spec.roles.items() if r != "id"})
    specs = [spec]
    for name, text in options.beside.items():
        if not _is_bare(name, text, data):
            with concerning(option := f"--beside {quoted(name)}"):
                specs.append(replace(spec, formula=parse(text), option=option))
    job = _prepared(specs, data, options)
    design = job.design
    is_worth_trying = design.rows.lost_share > SOME_LOSS and design.x.size <= MOST_UNASKED_CELLS
    if design.gaps or (is_worth_trying and not options.impute):
        # The complete rows may be too few, and not every model can be imputed.
        with suppress(InputError):
            other = _prepared(specs, data, replace(options, impute=not options.impute))
            job = replace(job, other=other if design.gaps or other.design.gaps else None)
    return job


def completed(job: Job) -> Job:
    """The job with its gaps imputed, or those of its other version."""
    if job.other and job.other.options.impute:
        try:
            return replace(job, other=completed(job.other))
        except InputError:
            return replace(job, other=None)
    designs = [job.design, *(one.design for one in job.beside.values())]
    if job.completion or not any(design.gaps for design in designs):
        return job
    completion = complete(designs, job.unused, job.options.seed)
    beside = {name: replace(one, completion=completion) for name, one in job.beside.items()}
    return replace(job, completion=completion, beside=beside)


def _prepared(specs: list[ModelSpec], data: Dataset, options: Options) -> Job:
    designs = build_designs(specs, data, options.impute)
    for design in designs if options.impute else ():
        refuse_unimputable(design)
    written = iter(designs[1:])
    designs[1:] = [
        _focus_alone(designs[0], name, options) if _is_bare(name, text, data) else next(written)
        for name, text in options.beside.items()
    ]
    main, *others = (_job(design, data, options) for design in designs)
    scenarios = None
    if main.design.absorbed and (options.predict is not None or options.importance):
        raise InputError(
            "--predict and --importance need each level's own estimate. Write the absorbed factors "
            "as ordinary terms, with + for |."
        )
    if options.importance:
        importance.refuse_unsuited(main.design)
    if options.solve_for:
        options = replace(options, solve_for=unknown_of(main.design, options.solve_for))
    if options.predict is not None:
        scenarios = read_new_rows(main.design, options.predict, options, "predict", data)
        refuse_too_many(scenarios)
    return replace(main, scenarios=scenarios, beside=dict(zip(options.beside, others, strict=True)))


def _is_bare(name: str, text: str, data: Dataset) -> bool:
    """Whether --beside gave only a name, and not a formula that lacks its left side."""
    return text in ("", name) and bool(re.fullmatch(r"[\w -]+", name)) and not data.has(name)


def _focus_alone(design: Design, name: str, options: Options) -> Design:
    """The model of the variables in focus, with nothing adjusted for."""
    covariates, formula = find_covariates(design), design.formula
    compared = [text.split("|")[0].strip(" `") for text in options.compare]
    if not (
        focus := named(covariates, [*options.focus, *compared, *options.randomised], "--focus")
    ):
        raise InputError(
            f"--beside {quoted(name)} has no formula, so it means the variables in focus by "
            "themselves. Name them with --focus."
        )
    nodes = {one.node for one in focus}
    others = {term for one in covariates if one.node not in nodes for term in one.terms}
    terms = [term for at, term in enumerate(formula.terms) if at not in others]
    if not (others or formula.absorbed):
        raise InputError(
            f"--beside {quoted(name)} would be the same model: there is nothing to adjust for."
        )
    return with_formula(design, formula.tree_of_only(terms), {})


def _job(design: Design, data: Dataset, options: Options) -> Job:
    if ignored := ignored_columns(data, design):
        design = replace(design, findings=(*design.findings, Ignored(columns=ignored)))
    return Job(design, *unused_columns(data, design, ignored), options)
