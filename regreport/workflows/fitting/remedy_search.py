"""Tries changes to a model, one upon another, and keeps the run that cures its concerns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from ...concerns.amendments import Amendment, amended
from ...concerns.weighing import cases_of
from ...core.errors import InputError
from ...core.options import Options
from ...data.header import name_key
from ...design.design import Design
from ...design.new_rows import for_design
from ...diagnostics.evidence import Evidence
from ...effects.questions import steps_kept
from ...formula.syntax import parse
from ...formula.terms import sides
from ...model import budget
from ...results.verdict import GRADES, Concern
from .analysis import Analysis, audited, examine
from .jobs import Job, completed

FEWEST_TRIALS, MOST_TRIALS = 2, 5
FITS_IN_A_TRIAL = 5  # with its checks
MOST_FOR_ONE_CONCERN = 3
NO_GAIN = 0.75  # of what a missed term explained before


@dataclass(frozen=True)
class Cure:
    """The run to advise, with the concern that it is for."""

    concern: Concern
    run: Analysis
    clears: bool


def find_remedy(first: Analysis, job: Job) -> Cure | None:
    """The run that clears the gravest concern or, failing that, the best step towards it."""
    affordable = int(budget.fits_allowed(first.fit.geometry) / FITS_IN_A_TRIAL)
    allowed = min(max(affordable, FEWEST_TRIALS), MOST_TRIALS)
    current, target, tried = first, None, 0
    steps: list[Analysis] = []
    while tried < allowed and (found := _curable(current)):
        concern, amendments = found
        target, trials = target or concern, []
        jobs = ((one, _job_with(one, current, job)) for one in amendments)
        possible = ((amendment, other) for amendment, other in jobs if other)
        for amendment, other in islice(possible, min(allowed - tried, MOST_FOR_ONE_CONCERN)):
            tried += 1
            if trial := _attempt(other, amendment, current, first):
                trials.append(trial)
                is_enough = trial.grade == "sound" or amendment.value == "robust" or _curable(trial)
                if _clears(trial, concern) and is_enough:
                    break
        if not trials:
            break
        current = min(trials, key=lambda trial: (not _clears(trial, concern), _grade(trial)))
        if not steps or _clears(current, concern):  # a further step must earn its place
            steps.append(current)
    steps = [step for step in steps if _grade(step) <= _grade(first)]
    if not (target and steps):
        return None
    best = min(
        steps, key=lambda step: (not _clears(step, target), _grade(step), len(_raised(step)))
    )
    return Cure(target, audited(best), _clears(best, target))


def _curable(analysis: Analysis) -> tuple[Concern, Iterator[Amendment]] | None:
    if not (evidence := analysis.evidence):
        return None
    raised = [(case, concern) for case, concern in cases_of(evidence) if concern.is_raised]
    for case, concern in sorted(raised, key=lambda pair: -GRADES.index(pair[1].grade)):
        amendments = iter(case.remedies(evidence))
        if first := next(amendments, None):
            return concern, chain([first], amendments)
        if concern.key == "data_copies":  # they make every later test too sure
            break
    return None


def _job_with(amendment: Amendment, analysis: Analysis, job: Job) -> Job | None:
    """The amended job, unless it would be refused or would change the question."""
    assert analysis.evidence
    if amendment.kind == "impute":
        return job.other
    try:
        design, unused = amended(amendment, analysis.fit.design, analysis.evidence.addable)
        scenarios = for_design(job.scenarios, design) if job.scenarios else None
    except InputError:
        return None
    options = _carried_over(amendment, analysis, design)
    return Job(design, unused, job.unused_left_out, options, scenarios) if options else None


def _attempt(
    job: Job, amendment: Amendment, analysis: Analysis, first: Analysis
) -> Analysis | None:
    """The amended run, unless it fails or is no cure."""
    assert first.evidence and analysis.evidence
    try:
        trial = examine(completed(job))
    except InputError:
        return None
    if not (evidence := trial.evidence):
        return None
    # Geometric means stand in the same ratio as averages only where the logs scatter evenly.
    is_logged = job.design.formula.response != analysis.fit.design.formula.response
    if is_logged and any(c.key == "spread_uneven" for _, c in cases_of(evidence)):
        return None
    if (amendment.bends or amendment.value == "poisson") and _still_misses(
        analysis.evidence, evidence
    ):
        return None
    # A curve can follow a wandering series for a while, and that explains nothing. These values
    # mean that neighbouring residuals have a correlation of 0.7 without it, or 0.5 with it.
    wanders = first.evidence.durbin_watson < 0.6 or evidence.durbin_watson < 1
    return None if amendment.bends and wanders else trial


def _still_misses(before: Evidence, after: Evidence) -> bool:
    """Whether the same term is missed about as much, even if the checks now let it pass."""
    if not ((old := before.form.best) and (new := after.form.best)):
        return False
    old_names, new_names = (
        {name for node in one.variables for name in node.names} for one in (old, new)
    )
    left = new.share
    if before.model.scale == after.model.scale:  # a share of less is less
        left *= (after.fit.sigma / before.fit.sigma) ** 2
    return old_names == new_names and left > NO_GAIN * old.share and new.classical_p < 0.01


def _carried_over(amendment: Amendment, analysis: Analysis, design: Design) -> Options | None:
    """The options of the amended run, or None if a question would not mean the same there."""
    options, old, new = amendment.on_options(analysis.options), analysis.fit.design, design.formula
    changed = {
        name for term in {*old.formula.terms} ^ {*new.terms} for v in term for name in v.names
    }
    is_logged = new.response != old.formula.response
    is_rescaled = is_logged or design.family.has_identity_link != old.family.has_identity_link
    for contrast in analysis.estimation.questions.contrasts:
        if is_rescaled or changed & {name for one in contrast.about for name in one.node.names}:
            return None
    if options.importance and not design.family.is_least_squares:
        return None
    beside = {}
    for name, text in options.beside.items():
        if "~" not in text:
            beside[name] = text
            continue
        left, right = sides(parse(text))
        is_alike = is_logged and name_key(str(left)) == name_key(str(old.formula.response))
        formula = f"{new.response} ~ {right}" if is_alike else text
        beside[formula if name == text else name] = formula
    return replace(options, beside=beside, step=steps_kept(options, design))


def _clears(trial: Analysis, earlier: Concern) -> bool:
    """Whether the run is free of the concern. A topic with several loses one at a time."""
    raised = _raised(trial)
    if earlier.topic in ("data", "omitted"):
        return earlier.key not in [concern.key for concern in raised]
    return earlier.topic not in [concern.topic for concern in raised]


def _raised(analysis: Analysis) -> list[Concern]:
    return analysis.verdict.raised if analysis.verdict else []


def _grade(analysis: Analysis) -> int:
    return GRADES.index(analysis.grade)
