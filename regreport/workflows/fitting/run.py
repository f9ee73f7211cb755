"""One whole run of `fit`."""

from dataclasses import dataclass, replace

import numpy as np

from ...design.design import Design
from ...results.fit import Remedy, Results
from .analysis import Analysis, analyse
from .exhibits import exhibits_of
from .freezing import plain_concern, results_of
from .jobs import Job
from .remedy_search import find_remedy


@dataclass(frozen=True)
class Run:
    """The results, and the analysis from which a document's exhibits can still be added."""

    results: Results
    analysis: Analysis
    group: str = ""

    def with_exhibits(self) -> Results:
        return replace(self.results, exhibits=exhibits_of(self.analysis, self.results, self.group))


def run_fit(job: Job) -> Run:
    analysis = analyse(job)
    results = results_of(analysis)
    if found := find_remedy(analysis):
        concern, cured = found
        remedy = Remedy(plain_concern(concern, analysis.estimation.estimates), None)
        if cured:
            keeps_scenarios = bool(job.scenarios) and _can_predict(cured.fit.design, job)
            remedy = replace(remedy, run=results_of(cured), keeps_scenarios=keeps_scenarios)
        results = replace(results, remedy=remedy)
    return Run(results, analysis)


def _can_predict(design: Design, job: Job) -> bool:
    """Whether the scenarios have each column of the design, and no 0 that it logs."""
    columns = job.scenarios.columns if job.scenarios else {}
    return all(
        {*node.names} <= columns.keys()
        and np.isfinite(design.evaluator(columns)(node).values).all()
        for node in design.formula.variables
    )
