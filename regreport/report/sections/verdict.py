"""The box on page one: what is in doubt and what it would be, or else how little it moved."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from ...results.estimands import Estimand
from ...results.fit import Remedy
from ...results.quantity import Phrase, phrase
from ...results.verdict import Concern, Grade, Verdict, worst
from ..document import Callout, Text
from ..text.remedy import remedy_text
from ..text.view import FitView, move_phrase

MOST_CAVEATS = 2


def verdict_box(v: FitView) -> Callout:
    results, verdict = v.results, v.results.verdict
    title = v.words.label(f"grade.{results.grade}")
    if not verdict:
        return Callout("problem", title, [v.say("perfect_fit")])
    told = _told(verdict, results.remedy)
    texts = [v.on_concern(concern) for concern in told]
    if told:
        texts[-1] = v.tell([texts[-1], *_standing(v, verdict, len(verdict.raised) - len(told))])
    elif not results.forecast:
        texts.append(v.tell(_stayed(v, verdict)))
    notes = [v.on_concern(c) for c in verdict.concerns if c.is_noteworthy and not c.is_raised]
    notes += [v.words.finding(one) for one in results.findings if one.priority == "page_one"]
    texts += notes[: MOST_CAVEATS + 1 - len(texts)]
    if results.remedy:
        texts.append(remedy_text(v, results.remedy))
    return Callout(verdict.grade, title, [*texts, _basis(v)])


def _told(verdict: Verdict, remedy: Remedy | None) -> list[Concern]:
    """The gravest concerns, and among them that of the remedy."""
    told = verdict.raised[:MOST_CAVEATS]
    if remedy and remedy.concern.key not in [one.key for one in told]:
        return [*told[:-1], remedy.concern]
    return told


def _standing(v: FitView, verdict: Verdict, untold: int) -> Iterator[Phrase]:
    """Which statements are in doubt, where others stand."""
    if untold:
        yield phrase("more_concerns", count=untold, listed=v.results.options.shows("trust"))
    grades: dict[Text, list[Grade]] = defaultdict(list)
    for said in (one for one in v.results.statements if one.subjects):
        grades[v.subject_name(said.subjects[0])].append(verdict.grade_of(said.subjects))
    # A figure that moved may be one that page one only lists, or has in a table.
    for alternative in (one for concern in verdict.raised for one in concern.alternatives):
        for move in (move for move in alternative.moves if move.grade != "sound"):
            grades[v.subject_name(move.stated.estimand)].append(move.grade)
    doubted = [name for name, found in grades.items() if worst(found) != "sound"]
    whole = (said for said in v.results.statements if not said.subjects and said.kind != "others")
    is_all = all(v.results.grade_of(said) == "sound" for said in whole)
    if sound := [name for name in grades if name not in doubted]:
        yield phrase("others_stand", doubted=doubted, sound=sound, is_all=is_all)


def _stayed(v: FitView, verdict: Verdict) -> Iterator[Phrase]:
    """The range of the first figure over what was tried, and any move that was not graded."""
    subjects = (one for said in v.results.statements for one in said.subjects)
    by_figure = [
        moves for one in subjects if isinstance(one, Estimand) and (moves := verdict.moves_of(one))
    ]
    if not by_figure:
        yield phrase("nothing_to_try")
        return
    if still := [(alternative, move) for alternative, move in by_figure[0] if not move.kind]:
        stated, others = still[0][1].stated, [move.other for _, move in still]
        names = [alternative.name for alternative, _ in still]
        if others[1:]:
            low, *_, high = sorted([stated, *others], key=lambda q: q.estimate)
            yield phrase("stayed", s=stated, low=low, high=high, names=names)
        else:
            yield phrase("came_to", s=stated, other=others[0], how=names[0])
    moved = [(one, move) for moves in by_figure for one, move in moves if move.kind]
    first = by_figure[0][0][1].stated.estimand
    if len(by_figure) > 1 and all(move.stated.estimand == first for _, move in moved):
        yield phrase("others_held")
    # A noteworthy concern tells its own. The range above must hide no move of its figure.
    told = [
        one for concern in verdict.concerns if concern.is_noteworthy for one in concern.alternatives
    ]
    untold = [(one, move) for one, move in moved if all(one is not other for other in told)]
    if untold:
        alternative, move = max(
            untold, key=lambda pair: (pair[1].stated.estimand == first, pair[1].size)
        )
        yield move_phrase(alternative, move)
        if alternative.column:
            yield phrase("if_a_cause", column=alternative.column)


def _basis(v: FitView) -> Markup:
    results, summary = v.results, v.results.summary
    explains = v.family.is_least_squares and results.formula.intercept and v.scale != "chance"
    more = None
    if results.checks and results.checks.discrimination:
        more = phrase("with_events", events=results.checks.discrimination.events)
    elif np.isfinite(summary.within_r_squared):
        more = phrase("explained_within", share=summary.within_r_squared)
    elif explains and v.variables and not results.forecast:
        more = phrase("explained_share", share=summary.r_squared)
    return v.say("basis", trials=results.rows.total_weight, more=more)
