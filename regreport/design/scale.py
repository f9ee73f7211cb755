"""Finds the scale on which a model's response is reported."""

import numpy as np

from ..formula.functions import LOGARITHMS
from ..formula.nodes import Node
from ..results.estimands import Scale
from .design import Design

BASES = (100, 1000, 10**4, 10**5, 10**6, 10**9)  # a small rate is given per so many


def scale_of(design: Design) -> Scale:
    response = design.formula.response.bare
    if design.family.is_multiplicative:
        if not design.exposure:
            return Scale("count", response)
        mean = float(design.shares @ (np.exp(design.offset) * np.ones(len(design.y))))
        rate = design.shares @ design.y / mean
        per = next((per for per in BASES if per * rate >= 1), BASES[-1]) if rate < 0.5 else 1
        return Scale("count", response, 1, design.exposure, mean, per)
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
