"""What a family must supply for its models to be fitted."""

from abc import abstractmethod
from importlib import import_module
from typing import Any

from numpy.random import Generator

from ...core.arrays import Array
from ...core.findings import Finding
from ...design.design import Design
from ...design.family import Family
from ...results.model import Summary
from ..dependence.base import Dependence
from ..factorise import Basis
from ..fit import Fit
from .newton import Refitting


class Estimator(Family):
    """A family, with the way to fit it."""

    @abstractmethod
    def fit(self, design: Design, basis: Basis, is_refit: bool) -> Fit:
        """Fits by statsmodels. The many refits of the checks take a shorter way."""

    @abstractmethod
    def summarise(self, fit: Fit) -> Summary: ...

    @abstractmethod
    def results(self, fit: Fit, x: Any, y: Any) -> Any:
        """The same fit as a statsmodels result, on the named columns."""

    def misfit(self, fit: Fit, sigma: float) -> float:
        """Minus twice the log likelihood, by which shapes are ranked. `sigma` is common to all."""
        return self.summarise(fit).aic - 2 * fit.rank

    def is_short_table(self, design: Design, parameters: int) -> bool:
        """Whether the counts within the rows can measure the uncertainty, as the rows cannot."""
        return False

    def refitting(self, fit: Fit) -> Refitting | None:
        """What a refit needs, or None where it has a closed form."""
        return None

    def like_data(self, fit: Fit, dependence: Dependence, rng: Generator, runs: int) -> Array:
        """Runs × rows of responses for the audit, where they must be refitted."""
        raise NotImplementedError

    def findings(self, fit: Fit) -> list[Finding]:
        return []


def family_named(name: str) -> Estimator:
    """The family in the file of that name, which is loaded only when it is needed."""
    return import_module(f"{__package__}.{name}").FAMILY


def estimator_of(fit: Fit) -> Estimator:
    return family_named(fit.family.name)
