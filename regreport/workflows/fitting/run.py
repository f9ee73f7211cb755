"""One whole run of `fit`."""

from dataclasses import dataclass, replace

from ...results.fit import Remedy, Results
from .analysis import Analysis, analyse
from .exhibits import exhibits_of
from .freezing import results_of
from .jobs import Job, completed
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
    analysis = analyse(job := completed(job))
    results = results_of(analysis)
    if cure := find_remedy(analysis, job):
        results = replace(results, remedy=Remedy(cure.concern, results_of(cure.run), cure.clears))
    return Run(results, analysis)
