"""One analysis per group, in which a refused group does not stop the others."""

import re
import unicodedata
from collections.abc import Iterable

from ..core.errors import InputError, quoted
from ..core.findings import Finding, GroupMissing, GroupRefused
from ..core.options import Options
from ..core.processes import in_processes
from ..core.threads import serial_algebra
from ..data.dataset import Dataset
from ..formula.binding import bind
from ..model.spec import ModelSpec
from .fit import Analysis
from .jobs import Job, prepare
from .remedy_search import analyse_with_remedy

MOST_GROUPS = 500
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
) -> tuple[dict[str, Analysis], list[Finding], list[GroupRefused]]:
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
    outcomes: dict[str, Analysis | str] = {}
    jobs = {}
    for level in levels:
        try:
            jobs[level] = prepare(spec, data.group(options.by, level), options)
        except InputError as error:
            outcomes[level] = str(error)
    is_large = len(jobs) + len(data.rows) / 5000 > WORTH_PROCESSES
    results = in_processes("Fitting groups", _attempt, list(jobs.values()), options, is_large)
    outcomes.update(zip(jobs, results, strict=True))
    analyses = {level: done for level in levels if isinstance(done := outcomes[level], Analysis)}
    if not analyses:
        raise InputError(f"No group can be fitted. For {quoted(levels[0])}: {outcomes[levels[0]]}")
    refusals = [
        GroupRefused(level, str(outcomes[level])) for level in levels if level not in analyses
    ]
    return analyses, findings, refusals


def _attempt(job: Job) -> Analysis | str:
    try:
        with serial_algebra():
            return analyse_with_remedy(job)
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
