"""What a family of models must supply."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array
from ...core.column import Column
from ...core.findings import Finding
from ...formula.nodes import Node

if TYPE_CHECKING:
    from ..dependence.base import Dependence
    from ..design import Design
    from ..factorise import Basis
    from ..fit import Fit
    from ..sample import Sample
    from .newton import Refitting


@dataclass(frozen=True)
class Summary:
    """R's conventions. For a model fitted by likelihood, r_squared is McFadden's."""

    r_squared: float
    aic: float
    bic: float
    sigma: float = np.nan
    adj_r_squared: float = np.nan
    f_statistic: float = np.nan
    deviance: float = np.nan
    null_deviance: float = np.nan
    within_r_squared: float = np.nan  # of what absorbed factors leave


class Family(ABC):
    name: ClassVar[str]  # of its file, and the key of its wording
    has_identity_link: ClassVar[bool]  # so effects and refits have a closed form
    has_dispersion: ClassVar[bool]  # a spread that is estimated, and not implied by the mean
    is_least_squares: ClassVar[bool] = False
    is_multiplicative: ClassVar[bool] = False  # so effects are stated as ratios
    takes_trials: ClassVar[bool] = False  # a response that is a share of some trials
    response_range: ClassVar[tuple[float, float]] = (-np.inf, np.inf)
    ratio: ClassVar[str] = ""  # what exp(coefficient) is called, if it means anything
    estimate: ClassVar[str] = "estimate"  # what a coefficient is called
    methods: ClassVar[tuple[str, ...]]  # its own intervals
    checks: ClassVar[tuple[str, ...]]
    topics: ClassVar[tuple[str, ...]]  # its own rows of the trust card
    panels: ClassVar[tuple[str, ...]]  # its own diagnostic plots
    r_call: ClassVar[tuple[str, ...]]  # the function, and its arguments after the data
    r_intervals: ClassVar[str]

    @abstractmethod
    def response(
        self, node: Node, value: Column, rows: "Sample"
    ) -> tuple[Array, str, list[Finding]]:
        """The response as numbers, the name of its event if it has one, and what to say."""

    @abstractmethod
    def mean(self, predictor: Array) -> Array:
        """The inverse of the link."""

    @abstractmethod
    def variance(self, mean: Array) -> Array:
        """Up to the dispersion. The link is canonical, so this is also the slope of the mean."""

    @abstractmethod
    def fit(self, design: "Design", basis: "Basis", is_refit: bool) -> "Fit":
        """By statsmodels. The refits of the checks, of which there are many, take a shorter way."""

    @abstractmethod
    def summarise(self, fit: "Fit") -> Summary: ...

    @abstractmethod
    def results(self, fit: "Fit", x: Any, y: Any) -> Any:
        """The same fit as a statsmodels result, on the named columns."""

    def misfit(self, fit: "Fit", sigma: float) -> float:
        """Minus twice the log likelihood, by which shapes are ranked. `sigma` is common to all."""
        return self.summarise(fit).aic - 2 * fit.rank

    def is_short_table(self, design: "Design", parameters: int) -> bool:
        """Whether the counts within the rows can measure the uncertainty, as the rows cannot."""
        return False

    def refitting(self, fit: "Fit") -> "Refitting | None":
        """None where a refit has a closed form."""
        return None

    def like_data(self, fit: "Fit", dependence: "Dependence", rng: Generator, runs: int) -> Array:
        """Runs × rows of responses for the audit, where they must be refitted."""
        raise NotImplementedError

    def findings(self, fit: "Fit") -> list[Finding]:
        return []
