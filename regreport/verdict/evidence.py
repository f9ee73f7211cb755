"""Everything that was measured about one fit, before it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..checks.classification import Classification
from ..checks.collinearity import Inflation
from ..checks.form import Form
from ..checks.influence import Influence
from ..checks.structure import Suspicion
from ..checks.tests import Check
from ..coverage.audit import Audit
from ..inference.problem import Problem
from ..inference.results import Intervals, Target
from ..meaning.effects import Effect
from ..model.fit import Fit
from ..model.spread import Spread

Status = Literal["pass", "allowed", "unchecked", "caution", "problem"]
Ruling = tuple[str, Status, dict[str, Any]]  # the case, its status, and the facts for its wording


@dataclass(frozen=True)
class Claim:
    """A number on page one: an effect, or the mean where the model has no predictors."""

    target: Target
    effect: Effect | None = None


@dataclass(frozen=True)
class Evidence:
    fit: Fit
    problem: Problem
    intervals: Intervals
    claims: list[Claim]
    checks: Mapping[str, Check]
    spread: Spread | None
    form: Form
    influence: Influence
    inflation: list[Inflation]
    suspicion: Suspicion | None
    spare_columns: int
    classification: Classification | None
    audit: Audit | None

    def coverage(self, target: Target, method: str = "") -> float:
        measured = self.audit and self.audit.coverage.get(method or self.intervals.recommended)
        return float(measured.share[target.index]) if measured else float("nan")
