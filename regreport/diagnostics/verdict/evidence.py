"""Everything that was measured about one fit, before it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...answers.choice import Answer
from ...core.column import Column
from ...effects.claims import Claim
from ...effects.model import Model
from ...inference.coverage.audit import Audit
from ...inference.estimates import Estimates
from ...inference.task import IntervalTask
from ...model.fit import Fit
from ...model.spread import Spread
from ...results.checks import Balance, Check, Inflation
from ...results.estimands import Estimand
from ...results.verdict import Status
from ..checks.classification import Classification
from ..checks.data_faults import Lagged
from ..checks.form import Form
from ..checks.influence import Influence
from ..checks.left_out import LeftOut
from ..checks.omitted import Search
from ..checks.structure import Suspicion

FEW_DF = 10  # with fewer residual degrees of freedom, a passed test means nothing
Ruling = tuple[str, Status, dict[str, Any]]  # the case, its status, and the facts for its wording


@dataclass(frozen=True)
class Evidence:
    model: Model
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
    def fit(self) -> Fit:
        return self.model.fit

    @property
    def estimands(self) -> list[Estimand]:
        return [claim.estimand for claim in self.claims]

    @property
    def claims(self) -> list[Claim]:
        return self.answer.claims

    @property
    def durbin_watson(self) -> float:
        """2, which means no serial correlation, where the rows are no series."""
        return self.checks["durbin_watson"].statistic if "durbin_watson" in self.checks else 2
