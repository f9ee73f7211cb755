"""One analysis per group, in which a refused group does not stop the others."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...core.errors import InputError, quoted
from ...core.findings import GroupMissing, GroupRefused
from ...core.options import Options
from ...core.processes import in_processes
from ...core.threads import serial_algebra
from ...data.dataset import Dataset
from ...design.building import ModelSpec
from ...formula.binding import bind
from ...results.estimands import Change
from ...results.fit import GroupResults
from ...results.quantity import Quantity
from ...results.questions import AcrossModels
from .jobs import Job, prepare
from .run import Run, run_fit

MOST_GROUPS = 500
MOST_EFFECTS = 4
WORTH_PROCESSES = 40  # groups of an ordinary size
INDEX = "index"
_DEVICES = {
    "con",
    "prn",
    "aux",
    "nul",
    *(f"{port}{n}" for port in ("com", "lpt") for n in range(10)),
}


def analyse_groups(
    spec: ModelSpec, data: Dataset, options: Options
) -> tuple[GroupResults, dict[str, Run]]:
    assert options.by
    bind(spec.formula, data.resolve)  # refuses a mistyped name once, and not for each group
    by = data.categories(options.by)
    levels = by.present_levels()
    if not 0 < len(levels) <= MOST_GROUPS:
        raise InputError(
            f"--by {quoted(options.by)} gives {len(levels):,} groups, and takes from 1 to "
            f"{MOST_GROUPS}."
        )
    findings = list(data.reading(options.by, as_names=True).findings)
    if by.missing.any():
        findings.append(GroupMissing(column=options.by, count=by.missing.sum()))
    outcomes: dict[str, Run | str] = {}
    jobs = {}
    for level in levels:
        try:
            jobs[level] = prepare(spec, data.group(options.by, level), options)
        except InputError as error:
            outcomes[level] = str(error)
    is_large = len(jobs) + len(data.rows) / 5000 > WORTH_PROCESSES
    results = in_processes("Fitting groups", _attempt, list(jobs.values()), options, is_large)
    outcomes.update(zip(jobs, results, strict=True))
    runs = {n: replace(done, group=n) for n in levels if isinstance(done := outcomes[n], Run)}
    if not runs:
        raise InputError(f"No group can be fitted. For {quoted(levels[0])}: {outcomes[levels[0]]}")
    refusals = [GroupRefused(level, str(outcomes[level])) for level in levels if level not in runs]
    groups = {level: run.results for level, run in runs.items()}
    column = next(iter(groups.values())).naming.column(data.resolve(options.by))
    return GroupResults(column, groups, file_names(runs), _compared(runs), findings, refusals), runs


def _compared(runs: Mapping[str, Run]) -> list[AcrossModels]:
    """The effects most often on page one, each for one and the same step in every group."""
    stated = defaultdict(list)
    for results in (run.results for run in runs.values()):
        variables = {c.estimand.variable for c in results.claims if isinstance(c.estimand, Change)}
        for change in (one.change for one in results.effects_by_rank):
            if change.variable in variables:
                stated[_identity(change)].append(change)
    compared = []
    for change, *_ in sorted(stated.values(), key=len, reverse=True)[:MOST_EFFECTS]:
        found = {group: _in_group(run, change) for group, run in runs.items()}
        compared.append(AcrossModels(change, {group: one for group, one in found.items() if one}))
    return compared


def _in_group(run: Run, change: Change) -> Quantity | None:
    for effect in (one.stated for one in run.results.effects):
        if (
            _identity(effect.change) == _identity(change)
            and effect.change.outcome.kind == change.outcome.kind
        ):
            if change.level or effect.change.step == change.step:
                return effect
            return Quantity.of(change, run.analysis.estimation.model.interval(change))
    return None


def _identity(change: Change) -> tuple[object, ...]:
    """A level can only be compared between groups that share its reference."""
    step = change.step if change.step.kind == "between" else change.step.kind
    return change.variable.name, change.level, change.reference, change.horizon, step


def _attempt(job: Job) -> Run | str:
    try:
        with serial_algebra():
            return run_fit(job)
    except InputError as error:
        return str(error)


def file_names(groups: Iterable[str]) -> dict[str, str]:
    """Names that every file system accepts, and that stay distinct where case is ignored."""
    names, taken = {}, {INDEX, *_DEVICES}
    for group in groups:
        kept = "".join(c if c == "-" or unicodedata.category(c)[0] in "LMN" else "_" for c in group)
        name = stem = (
            re.sub("_+", "_", kept).strip("_").replace("-", "_", group.startswith("-"))[:50]
            or "group"
        )
        count = 1
        while name.casefold() in taken:
            name = f"{stem}-{(count := count + 1)}"
        taken.add(name.casefold())
        names[group] = name
    return names
