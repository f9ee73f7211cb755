"""Tries changes to a model, one upon another, and keeps the run that cures its concerns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..core.errors import InputError
from ..diagnostics.remedies.changes import Change, apply_change, changes_for
from ..diagnostics.verdict.concerns import Concern
from ..diagnostics.verdict.overall import GRADES
from .fit import Analysis, Remedy, analyse, audited, examine
from .jobs import Job

# Trials by rows × coefficients, so that the search costs about as much as the run itself.
TRIALS = ((30_000, 5), (400_000, 3), (float("inf"), 2))
MOST_FOR_ONE_CONCERN = 3


def analyse_with_remedy(job: Job) -> Analysis:
    analysis = analyse(job)
    return replace(analysis, remedy=find_remedy(analysis))


def find_remedy(first: Analysis) -> Remedy | None:
    """None where there is nothing to cure, or nothing to try."""
    allowed = next(count for largest, count in TRIALS if first.fit.q.size <= largest)
    current, cured, target, tried = first, None, None, 0
    while tried < allowed and (found := _curable(current)):
        concern, changes = found
        target, trials = target or concern, []
        for change in islice(changes, min(allowed - tried, MOST_FOR_ONE_CONCERN)):
            tried += 1
            if trial := _attempt(change, current, first):
                trials.append(trial)
                if _clears(trial, concern) and (_grade(trial) == 0 or _curable(trial)):
                    break
        if not trials:
            break
        current = min(trials, key=lambda trial: (not _clears(trial, concern), _grade(trial)))
        is_no_worse = _grade(current) <= _grade(cured or first)
        if _clears(current, target) and _clears(current, concern) and is_no_worse:
            cured = current
    return Remedy(target, audited(cured) if cured else None) if target else None


def _curable(analysis: Analysis) -> tuple[Concern, Iterator[Change]] | None:
    if analysis.verdict and analysis.evidence:
        for concern in filter(lambda concern: concern.is_raised, analysis.verdict.ranked):
            if changes := changes_for(concern, analysis.evidence):
                return concern, changes
            if concern.key == "data_copies":  # they make every later test too sure
                break
    return None


def _attempt(change: Change, analysis: Analysis, first: Analysis) -> Analysis | None:
    assert analysis.evidence and first.evidence
    try:
        design, unused = apply_change(change, analysis.fit.design, analysis.evidence.unused)
        options = change.on_options(analysis.options)
        # A contrast cannot outlive the coefficients that it names.
        names = {coefficient.name for coefficient in design.coefficients}
        contrast = {
            one.name or one.text: one.text
            for one in analysis.questions.contrasts
            if {*one.expression.tree.names} <= names
        }
        importance = options.importance and options.family == "linear"
        trial = examine(
            Job(design, unused, replace(options, contrast=contrast, importance=importance))
        )
    except InputError:  # a rerun would be refused
        return None
    if not trial.evidence:
        return None
    # A curve can follow a wandering series for a while, and that explains nothing. These values
    # mean that neighbouring residuals have a correlation of 0.7 without it, or 0.5 with it.
    wanders = first.evidence.durbin_watson < 0.6 or trial.evidence.durbin_watson < 1
    return None if change.bends and wanders else trial


def _clears(trial: Analysis, concern: Concern) -> bool:
    return bool(trial.verdict and trial.verdict.clears(concern))


def _grade(analysis: Analysis) -> int:
    assert analysis.verdict
    return GRADES.index(analysis.verdict.grade)
