"""Tries changes to a model, one upon another, and keeps the run that cures its concerns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...core.errors import InputError
from ...core.options import Options
from ...data.header import name_key
from ...design.design import Design
from ...diagnostics.remedies.changes import Change, apply_change, changes_for
from ...formula.syntax import parse
from ...formula.terms import sides
from ...model import budget
from ...results.verdict import GRADES, Concern
from .analysis import Analysis, audited, examine
from .jobs import Job

FEWEST_TRIALS, MOST_TRIALS = 2, 5
FITS_IN_A_TRIAL = 5  # with its checks
MOST_FOR_ONE_CONCERN = 3


def find_remedy(first: Analysis) -> tuple[Concern, Analysis | None] | None:
    """The concern, and the run that cures it. None where there is nothing to cure or to try."""
    affordable = int(budget.fits_allowed(first.fit.geometry) / FITS_IN_A_TRIAL)
    allowed = min(max(affordable, FEWEST_TRIALS), MOST_TRIALS)
    current, cured, target, tried = first, None, None, 0
    while tried < allowed and (found := _curable(current)):
        concern, changes = found
        target, trials = target or concern, []
        for change in islice(changes, min(allowed - tried, MOST_FOR_ONE_CONCERN)):
            tried += 1
            if trial := _attempt(change, current, first):
                trials.append(trial)
                # A curve through a clump of outliers can pass more checks, and still be wrong.
                is_enough = _grade(trial) == 0 or change.value == "robust" or _curable(trial)
                if _clears(trial, concern) and is_enough:
                    break
        if not trials:
            break
        current = min(trials, key=lambda trial: (not _clears(trial, concern), _grade(trial)))
        is_no_worse = _grade(current) <= _grade(cured or first)
        if _clears(current, target) and _clears(current, concern) and is_no_worse:
            cured = current
    return (target, audited(cured) if cured else None) if target else None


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
        trial = examine(Job(design, unused, _carried_over(change, analysis, design)))
    except InputError:  # a rerun would be refused
        return None
    if not trial.evidence:
        return None
    # A curve can follow a wandering series for a while, and that explains nothing. These values
    # mean that neighbouring residuals have a correlation of 0.7 without it, or 0.5 with it.
    wanders = first.evidence.durbin_watson < 0.6 or trial.evidence.durbin_watson < 1
    return None if change.bends and wanders else trial


def _carried_over(change: Change, analysis: Analysis, design: Design) -> Options:
    """The questions, as far as they mean the same in the changed model."""
    options, old, new = (
        change.on_options(analysis.options),
        analysis.fit.design.formula,
        design.formula,
    )
    changed = {name for term in {*old.terms} ^ {*new.terms} for v in term for name in v.names}
    is_same_scale = new.response == old.response and (
        design.family.has_identity_link == analysis.fit.family.has_identity_link
    )
    contrast = {
        one.estimand.name or one.estimand.text: one.estimand.text
        for one in analysis.estimation.questions.contrasts
        if is_same_scale and not changed & {name for c in one.about for name in c.node.names}
    }
    beside = {}
    for name, text in options.beside.items():
        left, right = sides(parse(text))
        is_alike = new.response != old.response and name_key(str(left)) == name_key(
            str(old.response)
        )
        formula = f"{new.response} ~ {right}" if is_alike else text
        beside[formula if name == text else name] = formula
    importance = options.importance and design.family.is_least_squares
    return replace(options, contrast=contrast, beside=beside, importance=importance)


def _clears(trial: Analysis, concern: Concern) -> bool:
    return bool(trial.verdict and trial.verdict.clears(concern))


def _grade(analysis: Analysis) -> int:
    assert analysis.verdict
    return GRADES.index(analysis.verdict.grade)
