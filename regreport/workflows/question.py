"""A client's question, in names of columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..core.errors import InputError
from ..data.dataset import Dataset
from ..formula.syntax import parse
from ..formula.terms import sides
from ..results.estimands import MOST_LEVELS
from ..results.overview import Overview

WITH_SCENARIOS = ("cases", "forecast", "solve")
MOST_SUGGESTED = 4  # predictors
_OUTCOME = re.compile(
    r"(?i)(.*[\W_])?(y|outcome|response|target|result|score|sales|revenue|profit|price|salary|wage"
    r"|churn(ed)?|satisfaction|claims|orders|yield)"
)
_ROW_NAME = re.compile(r"(?i)(.*[\W_])?(id|index|row(names?)?|no|number)|unnamed.*")


class Incomplete(InputError):
    """The question lacks a choice, which the message names."""


@dataclass(frozen=True)
class Question:
    kind: str  # drivers, groups, gap, policy, cases, forecast or solve
    outcome: str = ""
    subject: str = ""  # the groups, the treatment, or the column to solve for
    columns: Sequence[str] = ()  # the other predictors
    unit: str = ""  # that a policy was given to
    period: str = ""
    start: str = ""  # a policy's first period, where the treatment marks only the groups
    treated: Sequence[str] = ()  # the levels that had a policy, where the subject has many
    categories: Sequence[str] = ()  # columns of numbers and words that are to be taken as groups
    exposure: str = ""  # or the trials
    ahead: str = ""  # periods to forecast
    in_percent: bool = False
    is_randomised: bool = False
    cases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # typed cells, by column

    @property
    def predictors(self) -> list[str]:
        """The chosen columns that have no other part."""
        taken = (self.outcome, self.subject, self.unit, self.period, self.exposure)
        return [name for name in self.columns if name not in taken]

    @property
    def inputs(self) -> list[str]:
        """The columns that a new case needs."""
        given = [self.outcome] if self.kind == "solve" else []
        return list(filter(None, [*given, *self.predictors, self.exposure]))

    def as_written(self, formula: str, data: Dataset) -> "Question":
        """The same question of the columns that a formula has."""
        left, right = (
            [data.resolve(name) for name in side.names if data.has(name)]
            for side in sides(parse(formula))
        )
        kept = {
            role: name if (name := getattr(self, role)) in (*left[1:], *right) else ""
            for role in ("subject", "exposure")
        }
        return replace(self, outcome=left[0] if left else "", columns=right, **kept)  # type: ignore[arg-type]


def offered(kind: str, role: str, overview: Overview) -> list[str]:
    """The columns that can take that part in that kind of question."""
    types = {
        "outcome": ("number", "two_values"),
        "columns": ("number", "two_values", "category", "date", "unread"),
        "exposure": ("number",),
        "unit": ("category", "identifier", "number", "two_values"),
        "period": ("date", "number", *(("category", "two_values") if kind == "policy" else ())),
        "subject": ("number",) if kind == "solve" else ("category", "two_values"),
    }[role]
    is_any_number = role == "subject" and kind == "gap"
    most = MOST_LEVELS if role == "subject" and kind == "groups" else 0
    return [
        one.name
        for one in overview.columns
        if one.type in types or (one.type == "number" and (is_any_number or one.distinct <= most))
    ]


def first_question(overview: Overview) -> Question:
    """A guess to start from: the likeliest outcome, against a few of the other columns."""
    usable = [
        one
        for one in overview.columns
        if not _ROW_NAME.fullmatch(one.name) or one.distinct < overview.rows
    ]
    outcomes = [one for one in usable if one.type in ("number", "two_values")]
    # Else it is the last measurement, as files tend to end with their outcome.
    outcomes.sort(key=lambda one: (bool(_OUTCOME.fullmatch(one.name)), one.distinct > MOST_LEVELS))
    outcome = outcomes[-1].name if outcomes else ""
    others = [
        one.name
        for one in usable
        if one.name != outcome
        and (
            one.type in ("number", "two_values", "date")
            or (one.type == "category" and one.distinct <= MOST_LEVELS)
        )
        and one.gaps < overview.rows / 2
    ]
    return Question("drivers", outcome, columns=others[:MOST_SUGGESTED])
