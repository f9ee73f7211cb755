"""Everything that was estimated from one fit, before any of it is stated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..core.findings import Finding
from ..core.options import Options
from ..effects.claims import Claim
from ..effects.covariates import Covariate
from ..effects.curves import group_means
from ..effects.group_gaps import Pairs
from ..effects.marginal import Effect
from ..effects.model import Model
from ..effects.policy import PolicyEffect
from ..effects.questions import Questions
from ..formula.nodes import Node
from ..inference.estimates import Estimates
from ..inference.task import IntervalTask
from ..model.fit import Fit
from ..results.exhibits import GroupMean
from ..results.model import Summary, TermTest


@dataclass(frozen=True)
class Estimation:
    options: Options
    model: Model
    summary: Summary
    task: IntervalTask
    estimates: Estimates
    effects: list[Effect]
    of_interest: Mapping[Node, list[Effect]]  # by variable
    pairs: Mapping[Node, Pairs]  # of those that have several effects
    questions: Questions
    terms: Sequence[TermTest]
    scenarios: list[Claim]
    findings: list[Finding]
    policy: PolicyEffect | None
    _means: dict[Node, list[GroupMean]] = field(default_factory=dict)

    @property
    def fit(self) -> Fit:
        return self.model.fit

    @property
    def miss(self) -> float:
        """How often an interval may miss."""
        return 1 - self.options.level

    def means(self, covariate: Covariate) -> list[GroupMean]:
        if covariate.node not in self._means:
            self._means[covariate.node] = group_means(self.model, self.task, covariate)
        return self._means[covariate.node]
