"""Uneven scatter misleads the classical interval. The recommended one allows for it."""

from typing import Any

import numpy as np

from ...diagnostics.evidence import FEW_DF, Evidence
from ...formula.nodes import Node
from ...inference.recommended import narrowed
from ...inference.sandwiches import hc2
from ...results.quantity import Phrase
from ..case import Case
from ..widths import classical_width, width_ratio

TOPIC, PRECEDENCE, FOR_FORECASTS = "spread", 80, True
UNEVEN, VERY_UNEVEN = 1.5, 2.2  # the spread of the noisiest tenth of the rows over the quietest
OFF = 0.1  # the logarithm of the classical width over the right one


class SpreadFine(Case):
    p_value: float


class SpreadUneven(Case, status="allowed"):
    p_value: float
    source: Node | None  # the variable that it follows most
    way: str  # "widens" or "narrows", if it follows the fit
    classical: Phrase


class SpreadUntested(Case, status="unchecked"): ...


def find(evidence: Evidence) -> list[Case]:
    fit, model, p_value = evidence.fit, evidence.spread, evidence.p_value("breusch_pagan")
    if not (model and fit.family.is_least_squares and evidence.model.covariates):
        return []
    widths: Any = ()
    if not fit.design.rows.is_independent:  # what dependence does is another concern's matter
        bounds = hc2(narrowed(evidence.estimation.task, [one.target for one in evidence.claims]))
        widths = (bounds.upper - bounds.lower)[:, 0]
    sizes, _ = model.on_fitted_rows()
    low, high = np.quantile(sizes, [0.1, 0.9])
    is_off = abs(np.log(width_ratio(evidence, widths)[1])) > OFF
    has_sign = p_value < 0.05 or high > VERY_UNEVEN * low or is_off
    if (p_value < 0.01 and is_off) or (high > UNEVEN * low and has_sign):
        trend = np.corrcoef(np.log(sizes), fit.predictor)[0, 1] if high > low else 0
        way = "" if not abs(trend) > 0.9 else "widens" if trend > 0 else "narrows"
        source = model.shapes[0].source if model.shapes else None
        return [SpreadUneven(p_value, source, way, classical_width(evidence, widths))]
    return [SpreadUntested() if fit.df < FEW_DF or np.isnan(p_value) else SpreadFine(p_value)]
