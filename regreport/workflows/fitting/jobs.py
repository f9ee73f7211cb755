"""Reads all that a fit needs from files, so that the rest can run in another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...core.column import Column
from ...core.errors import InputError, concerning, quoted
from ...core.findings import Ignored
from ...core.options import Options
from ...data.dataset import Dataset
from ...design.building import ModelSpec, build_designs
from ...design.design import Design
from ...design.new_rows import NewRows, read_new_rows
from ...design.unused_columns import ignored_columns, unused_columns
from ...effects import importance
from ...effects.predictions import refuse_too_many
from ...formula.syntax import parse


@dataclass(frozen=True)
class Job:
    design: Design
    unused: Mapping[str, Column]
    unused_left_out: Mapping[str, Column]  # on the rows with a missing value
    options: Options
    scenarios: NewRows | None = None
    beside: Mapping[str, "Job"] = field(default_factory=dict)


def prepare(spec: ModelSpec, data: Dataset, options: Options) -> Job:
    if options.predict is not None and options.id and not data.has(options.id):
        spec = replace(spec, roles={r: name for r, name in spec.roles.items() if r != "id"})
    specs = [spec]
    for name, text in options.beside.items():
        with concerning(option := f"--beside {quoted(name)}"):
            specs.append(replace(spec, formula=parse(text), option=option))
    main, *others = (_job(design, data, options) for design in build_designs(specs, data))
    scenarios = None
    if main.design.absorbed and (options.predict is not None or options.importance):
        raise InputError(
            "--predict and --importance need each level's own estimate. Write the absorbed factors "
            "as ordinary terms, with + for |."
        )
    if options.importance:
        importance.refuse_unsuited(main.design)
    if options.predict is not None:
        scenarios = read_new_rows(main.design, options.predict, options, "predict")
        refuse_too_many(scenarios)
    return replace(main, scenarios=scenarios, beside=dict(zip(options.beside, others, strict=True)))


def _job(design: Design, data: Dataset, options: Options) -> Job:
    if ignored := ignored_columns(data, design):
        design = replace(design, findings=(*design.findings, Ignored(columns=ignored)))
    return Job(design, *unused_columns(data, design, ignored), options)
