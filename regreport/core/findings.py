"""Facts that the reader must be told. Each is worded by the macro of its name, in snake case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, dataclass_transform

Severity = Literal["note", "caution", "problem"]
Place = Literal["source", "data", "results", "intervals", "technical", "search", "verdict"]
# Beside its place, a finding is also on page one, or in the terminal, unless the verdict says it.
Priority = Literal["page_one", "terminal", "verdict", "detail"]


@dataclass_transform()
class Finding:
    """A subclass lists its facts as fields, and sets the rest by keywords."""

    key: ClassVar[str]
    place: ClassVar[Place | None] = "data"  # None keeps it out of the document
    priority: ClassVar[Priority] = "terminal"
    _severity: ClassVar[Severity] = "note"

    def __init_subclass__(cls, severity: Severity = "note", **where: Any) -> None:
        cls.key, cls._severity = re.sub(r"\B([A-Z])", r"_\1", cls.__name__).lower(), severity
        for name, value in where.items():
            setattr(cls, name, value)
        dataclass(cls)

    @property
    def severity(self) -> Severity:
        return self._severity


class AboutColumn(Finding):
    column: str


# How the file was read


class ReadAsText(Finding, place="source", priority="detail"):
    separator: str
    encoding: str


class ReadAsSheet(Finding, place="source"):
    sheet: str
    sheets: int


class EncodingGuessed(Finding, severity="caution", place=None):
    encoding: str
    example: str


class RowsSkipped(Finding):
    what: str
    count: int


class TotalsSkipped(Finding):
    numbers: Sequence[int]


class TotalKept(Finding, severity="caution", priority="page_one"):
    row: int


class RowsPassedOver(Finding):
    count: int
    skip: Sequence[str]


class RowsFiltered(Finding):
    count: int
    unknown: int
    condition: str


class MissingMarks(AboutColumn):
    marks: Sequence[str]


class SpellingMerged(AboutColumn):
    rare: str
    into: str
    count: int


class NumbersConverted(AboutColumn):
    comma: bool
    unit: str = ""
    grouped: bool = False
    signs: bool = False
    magnitudes: bool = False


class DateOrder(AboutColumn):
    order: str


class DashesAsZero(AboutColumn): ...


class DigitsAsDates(AboutColumn):
    example: str


class DurationsRead(AboutColumn):
    unit: str  # empty for those of two parts, which count in their first


class CellsReplaced(AboutColumn):
    values: Mapping[str, str]


class QuantitiesAsLevels(AboutColumn, severity="caution", priority="page_one"):
    example: str


class TextCodes(AboutColumn): ...


class PartlyLabelled(AboutColumn, severity="caution", priority="page_one"):
    labels: Mapping[str, str]


# The rows and the variables


class LikelyCode(AboutColumn, severity="caution", priority="verdict"):
    codes: Sequence[float]
    count: int


class Ignored(Finding):
    columns: Sequence[str]


class RowsDropped(Finding):
    count: int
    share: float
    columns: Mapping[str, int]

    @property
    def severity(self) -> Severity:
        return "caution" if self.share > 0.1 else "note"  # the usual mark for a likely bias


class RowsLagged(Finding):
    count: int
    columns: Sequence[str]


class ZeroWeights(AboutColumn):
    count: int


class DateAsTrend(AboutColumn): ...


class LevelsVanished(AboutColumn):
    levels: Sequence[str]


class ResponseCoded(AboutColumn):
    kind: str


class Event(AboutColumn):
    event: str
    other: str
    count: int


class DotSkipped(Finding):
    columns: Sequence[str]


class GroupMissing(AboutColumn):
    count: int


class GroupRefused(Finding, severity="problem"):
    group: str
    message: str


# The model


class ResponseOnRight(Finding, severity="caution", place="results"):
    term: str


class RemovedNothing(Finding, severity="caution", place="results", priority="page_one"):
    term: str


class Nesting(Finding, place="results"):
    term: str


class NoIntercept(Finding, place="results"): ...


class Aliased(Finding, severity="caution", place="results"):
    coefficient: str
    partners: Sequence[str]


class Absorbed(Finding, place="results"):
    levels: Mapping[str, int]
    singletons: int


class AbsorbedPredictor(Finding, severity="caution", place="results"):
    coefficient: str


class AllZero(AboutColumn):
    count: int


class LevelsSummarised(AboutColumn, place="results"): ...


class EffectLost(AboutColumn, severity="caution", place="results"):
    levels: Sequence[str]


class PerfectFit(Finding, severity="problem", place="results", priority="verdict"): ...


class TwoValuedResponse(AboutColumn, place="results"): ...


class RestsOnOne(Finding, severity="caution", place="results"):
    coefficients: Sequence[str]
    units: Sequence[str]
    clustered: bool


class NoScatter(Finding, severity="caution", place="results"):
    coefficients: Sequence[str]


class EventStudied(Finding, place="results"): ...


class PermutationSkipped(Finding, place="technical", priority="detail"):
    reason: str


# The intervals


class MethodsSkipped(Finding, place="intervals", priority="detail"):
    reason: str
    methods: Sequence[str]


class OneStep(Finding, place="technical", priority="detail"): ...


class AuditSkipped(Finding, place="intervals", priority="detail"):
    absorbed: bool
    imputed: bool = False


class DrawsWithheld(Finding, place="intervals", priority="detail"):
    coefficients: Sequence[str]
    share: float
    logistic: bool


class DrawsFailed(DrawsWithheld, place="technical"): ...


class MethodFailed(Finding, place="technical", priority="detail"):
    method: str
    coefficients: Sequence[str]
    random: bool


# The other commands


class SearchSkipped(Finding, place="search"):
    search: str
    reason: str


class ValidationRows(Finding, place="search"):
    count: int


class AfterSelection(Finding, severity="caution", place=None, priority="detail"): ...


class BootstrapFails(Finding, severity="problem", place="verdict"):
    reason: str
    share: float
    count: int = 0


class StatisticUndefined(Finding, place="verdict"):
    share: float


class FewUnits(Finding, severity="caution", place="verdict"):
    count: int
    structure: str


class WildDraws(Finding, severity="caution", place="verdict"): ...
