"""Everything that was measured about one fit, before it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...core.column import Column
from ...inference.coverage.audit import Audit
from ...inference.estimates import Estimates
from ...inference.task import IntervalTask
from ...model.fit import Fit
from ...model.spread import Spread
from ..checks.balance import Balance
from ..checks.classification import Classification
from ..checks.collinearity import Inflation
from ..checks.data_faults import Lagged
from ..checks.form import Form
from ..checks.influence import Influence
from ..checks.left_out import LeftOut
from ..checks.omitted import Search
from ..checks.structure import Suspicion
from ..checks.tests import Check
from .claims import Claim
from .statements import Answer

FEW_DF = 10  # with fewer residual degrees of freedom, a passed test means nothing
Status = Literal["pass", "allowed", "unchecked", "caution", "problem"]
Ruling = tuple[str, Status, dict[str, Any]]  # the case, its status, and the facts for its wording


@dataclass(frozen=True)
class Evidence:
    fit: Fit
    task: IntervalTask
    estimates: Estimates
    answer: Answer
    checks: Mapping[str, Check]
    spread: Spread | None
    form: Form
    influence: Influence
    inflation: list[Inflation]
    unused: Mapping[str, Column]  # the unused columns, and the declared time
    suspicion: Suspicion | None
    omissions: Search
    lagged: Lagged | None
    classification: Classification | None
    balances: list[Balance]
    left_out: LeftOut | None
    audit: Audit | None = None

    @property
    def claims(self) -> list[Claim]:
        return self.answer.claims

    @property
    def durbin_watson(self) -> float:
        """2, which means no serial correlation, where the rows are no series."""
        return self.checks["durbin_watson"].statistic if "durbin_watson" in self.checks else 2
