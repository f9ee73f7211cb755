"""The results of `fit`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.findings import Finding, GroupRefused
from ..core.options import Options
from ..formula.naming import Naming
from ..formula.terms import Formula
from .checks import Checks
from .estimands import MOST_LEVELS, Change, Scale, Variable
from .exhibits import Exhibits
from .imputation import Imputation
from .model import FamilyFacts, Summary, TermEntries, TermTest
from .periods import EventStudy, Forecast
from .quantity import Phrase, Quantity, Said
from .questions import (
    AcrossModels,
    Compared,
    Contrasted,
    Fragility,
    Importance,
    MarginalEffect,
    Predictions,
)
from .rows import Members, Rows
from .verdict import Concern, Grade, Verdict

MOST_SLOPES = 3


@dataclass(frozen=True)
class Remedy:
    """The run that a report advises."""

    concern: Concern
    run: "Results"
    clears: bool  # the concern; if not, it is still the best step


@dataclass(frozen=True)
class Results:
    """All that a report of one model says. It holds no fit."""

    options: Options
    formula: Formula
    naming: Naming
    family: FamilyFacts
    scale: Scale
    event: str
    rows: Rows
    summary: Summary
    parameters: int
    df: int
    method: str  # the recommended one
    block: int  # the rows of a series that are resampled together
    is_resampled: bool
    set_aside: Members | None  # by a robust fit
    set_aside_numbers: Sequence[int]
    variables: Sequence[Variable]
    focus: Sequence[Variable]
    terms: Sequence[TermEntries]
    effects: Sequence[MarginalEffect]
    findings: Sequence[Finding]
    statements: Sequence[Said]
    scope: Sequence[Phrase]  # what the statements are adjusted for, and do not show
    remarks: Sequence[Phrase]  # where another method would conclude otherwise
    is_picked: bool  # page one has no room for every variable
    comparisons: Sequence[Compared]
    contrasts: Sequence[Contrasted]
    predictions: Predictions | None
    predictors: Sequence[Quantity]  # of the first scenarios, before the link is undone
    importance: Importance | None
    beside: Mapping[str, "Results"]
    across_models: AcrossModels | None
    least_squares: "Results | None"  # beside a robust fit
    imputation: Imputation | None
    event_study: EventStudy | None
    forecast: Forecast | None
    # A perfect fit has none of these: its residuals are rounding noise.
    tests: Sequence[TermTest]
    fragility: Sequence[Fragility]
    checks: Checks | None
    verdict: Verdict | None
    remedy: Remedy | None = None
    exhibits: Exhibits | None = None

    @property
    def grade(self) -> Grade:
        return self.verdict.grade if self.verdict else "problem"

    def grade_of(self, said: Said) -> Grade:
        return self.verdict.grade_of(said.subjects) if self.verdict else "problem"

    @property
    def is_audited(self) -> bool:
        return bool(self.checks and self.checks.audit)

    @cached_property
    def claims(self) -> list[Quantity]:
        """The estimates that page one states or, beside predictions alone, the clearest slopes."""
        stated = [quantity for said in self.statements for quantity in said.quantities]
        return stated or self.clearest_slopes

    @property
    def clearest_slopes(self) -> list[Quantity]:
        slopes = [quantity for term in self.terms if term.term for quantity in term.quantities]
        return (
            sorted(slopes, key=lambda q: -q.recommended.clarity)[:MOST_SLOPES] or self.coefficients
        )

    @cached_property
    def coefficients(self) -> list[Quantity]:
        return [quantity for term in self.terms for quantity in term.quantities]

    @property
    def compares_groups(self) -> bool:
        return all(variable.levels for variable in self.variables)

    @property
    def tabled_groups(self) -> list[Variable]:
        """The factors whose means stand among the results, for groups alone or for rates."""
        factors = [variable for variable in self.variables if variable.levels]
        has_table = (self.compares_groups or self.scale.exposure) and not self.event_study
        first = factors[:3] if has_table else []
        return [variable for variable in first if len(variable.levels) <= MOST_LEVELS]

    @property
    def effects_by_rank(self) -> list[Quantity]:
        """The effects of page one's variables, then the others from the clearest down."""
        stated = {c.estimand.variable for c in self.claims if isinstance(c.estimand, Change)}
        return sorted(
            (effect.stated for effect in self.effects),
            key=lambda one: (one.change.variable not in stated, -one.recommended.clarity),
        )

    @property
    def charted_questions(self) -> list[object]:
        """The answers that have a chart of their own."""
        compared = [one for one in self.comparisons if one.gaps]
        found: list[object] = [
            self.forecast,
            self.event_study,
            [one for one in self.contrasts if one.is_stated],
        ]
        found += [one for one in compared if one.is_asked]
        is_read_off = (
            self.options.solve_for and len(self.variables) == 1 and not self.formula.offsets
        )
        found += [None if self.forecast or is_read_off else self.predictions]
        found += [self.across_models] if self.focus else [self.importance, self.across_models]
        stated = [said.quantities[0].estimand for said in self.statements if said.quantities]
        if len(stated) == 1 and type(alone := stated[0]) is Change:
            found += [
                one for one in compared if one.variable == alone.variable and not one.is_asked
            ]
        return list(filter(None, [*found, self.importance if self.focus else None]))

    @property
    def headline_question(self) -> object:
        """The one on page one, if any. Importance yields that place to the variables in focus."""
        first = next(iter(self.charted_questions), None)
        return None if self.focus and first is self.importance else first


@dataclass(frozen=True)
class GroupResults:
    """The results of a run with --by."""

    column: str  # as it is labelled
    groups: Mapping[str, Results]
    file_names: Mapping[str, str]  # what stands for {group}
    compared: Sequence[AcrossModels]  # the effects most often on page one
    findings: Sequence[Finding]
    refusals: Sequence[GroupRefused]
