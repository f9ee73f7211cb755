"""The scale on which a model's response is reported."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..formula.functions import LOGARITHMS
from ..formula.nodes import Node
from ..inference.estimates import Interval
from ..model.design import Design
from .steps import Step


@dataclass(frozen=True)
class Scale:
    kind: str  # "plain", "log", "count" or "chance"
    subject: Node  # the response, or what it is the logarithm of
    per_unit: float = 1.0  # natural logs in one unit of the response
    exposure: Node | None = None  # what a count is a rate of
    mean_exposure: float = 1.0

    @property
    def is_relative(self) -> bool:
        return self.kind in ("log", "count")

    @property
    def is_binned(self) -> bool:
        """In charts."""
        return self.kind in ("chance", "count")

    def change(self, value: Array | float) -> Array | float:
        """A change in the response as it is worded: in percent, in points, or as it is."""
        if self.is_relative:
            return 100 * np.expm1(np.minimum(self.per_unit * value, 700))
        return 100 * value if self.kind == "chance" else value

    def interval(self, interval: Interval) -> Interval:
        return Interval(*(float(self.change(value)) for value in interval.ends.values()))

    def elasticity(self, interval: Interval, step: Step) -> Interval | None:
        """Where the response is a logarithm, and the step a percentage."""
        if not self.is_relative or step.kind != "percent":
            return None
        factor = self.per_unit / np.log1p(step.size)
        return Interval(*(factor * value for value in interval.ends.values()))

    def original(self, value: Array) -> Array:
        if self.kind == "log":
            return np.exp(np.minimum(self.per_unit * value, 700))
        return 100 * value if self.kind == "chance" else value / self.mean_exposure


def scale_of(design: Design) -> Scale:
    response = design.formula.response.bare
    if design.family.is_multiplicative:
        if not design.exposure:
            return Scale("count", response)
        mean = float(design.shares @ (np.exp(design.offset) * np.ones(len(design.y))))
        return Scale("count", response, 1, design.exposure, mean)
    if design.family.takes_trials or np.isin(design.y, (0, 1)).all():
        return Scale("chance", response.parts[0] if response.is_call("cbind") else response)
    if response.is_call("log1p"):
        plus_one = Node("chain", parts=(response.parts[0], Node("number", "1")), tags=("+",))
        return Scale("log", plus_one)
    if response.is_call(*LOGARITHMS) and response.tags[0] in ("", "x"):
        given = design.evaluator()(response.parts[1]).values if response.parts[1:] else None
        base = LOGARITHMS[response.text] if given is None else float(given)
        return Scale("log", response.parts[0], float(np.log(base)))
    return Scale("plain", response)
