"""Reads all that a fit needs from files, so that the rest can run in another process."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...core.column import Column
from ...core.errors import InputError, concerning, quoted
from ...core.findings import Ignored
from ...core.options import Options
from ...data.dataset import Dataset
from ...design.building import ModelSpec, build_designs
from ...design.design import Design
from ...design.gaps import refuse_unimputable
from ...design.new_rows import NewRows, read_new_rows
from ...design.sample import SOME_LOSS
from ...design.unused_columns import ignored_columns, unused_columns
from ...effects import importance
from ...effects.predictions import refuse_too_many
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
    main, *others = (_job(design, data, options) for design in designs)
    scenarios = None
    if main.design.absorbed and (options.predict is not None or options.importance):
        raise InputError(
            "--predict and --importance need each level's own estimate. Write the absorbed factors "
            "as ordinary terms, with + for |."
        )
    if options.importance:
        importance.refuse_unsuited(main.design)
    if options.predict is not None:
        scenarios = read_new_rows(main.design, options.predict, options, "predict", data)
        refuse_too_many(scenarios)
    return replace(main, scenarios=scenarios, beside=dict(zip(options.beside, others, strict=True)))


def _job(design: Design, data: Dataset, options: Options) -> Job:
    if ignored := ignored_columns(data, design):
        design = replace(design, findings=(*design.findings, Ignored(columns=ignored)))
    return Job(design, *unused_columns(data, design, ignored), options)
