"""What is known of a family of models before anything is fitted."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.findings import Finding
from ..formula.nodes import Node
from .sample import Sample


class Family(ABC):
    """The response, the link and the variance. An `Estimator` adds the fit."""

    name: ClassVar[str]  # of its file, and the key of its wording
    has_identity_link: ClassVar[bool]  # so effects and refits have a closed form
    has_dispersion: ClassVar[bool]  # a spread that is estimated, and not implied by the mean
    is_least_squares: ClassVar[bool] = False
    is_multiplicative: ClassVar[bool] = False  # so effects are stated as ratios
    takes_trials: ClassVar[bool] = False  # a response that is a share of some trials
    response_range: ClassVar[tuple[float, float]] = (-np.inf, np.inf)
    ratio: ClassVar[str] = ""  # what exp(coefficient) is called, if it means anything
    estimate: ClassVar[str] = "estimate"  # what a coefficient is called
    methods: ClassVar[tuple[str, ...]]  # the intervals that only this family has
    checks: ClassVar[tuple[str, ...]]
    panels: ClassVar[tuple[str, ...]]  # its diagnostic plots
    r_call: ClassVar[tuple[str, ...]]  # the function, and its arguments after the data
    r_intervals: ClassVar[str]

    @abstractmethod
    def response(self, node: Node, value: Column, rows: Sample) -> tuple[Array, str, list[Finding]]:
        """The response as numbers, the name of its event if it has one, and what to say."""

    @abstractmethod
    def mean(self, predictor: Array) -> Array:
        """The inverse of the link."""

    @abstractmethod
    def variance(self, mean: Array) -> Array:
        """The variance up to the dispersion, which with a canonical link is the mean's slope."""
