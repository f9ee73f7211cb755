"""The JSON result of `fit`."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..diagnostics.verdict.evidence import Evidence
from ..effects.fragility import Fragility, robustness_value
from ..effects.predictions import Predictions
from ..formula.terms import term_name
from ..inference.estimates import Target
from ..workflows.fit import Analysis
from .presentation import json_head, known
from .remedy import remedy_json
from .sentences import statements_json
from .view import FitView


def fit_json(v: FitView) -> dict[str, Any]:
    analysis, design = v.analysis, v.design
    fit, evidence = analysis.fit, analysis.evidence
    model = {"formula": design.formula.text, "family": fit.family.name, "df_residual": fit.df}
    result = json_head("fit", analysis.options, design.rows) | {
        "model": model
        | known(**asdict(analysis.summary))
        | ({"event": design.event} if design.event else {}),
        "coefficients": [_coefficient(analysis, index) for index in range(len(fit.estimates))],
        "terms": [
            {k: x for k, x in asdict(test).items() if k != "index"} for test in analysis.terms
        ],
        "effects": effects_json(analysis),
        "answer": statements_json(v),
        "remedy": remedy_json(analysis),
        "checks": {},
    }
    if evidence and analysis.verdict:
        result |= _diagnostics(evidence)
        result["fragility"] = [_fragility(v, fragility) for fragility in analysis.fragility]
        gravest = {concern.topic: concern.status for concern in analysis.verdict.ranked[::-1]}
        result["trust"] = {c.topic: gravest[c.topic] for c in analysis.verdict.concerns}
    result["verdict"] = analysis.verdict.grade if analysis.verdict else "problem"
    if analysis.predictions:
        result["predictions"] = _predictions(analysis.predictions)
    return result | {"findings": [v.words.finding_as_json(f, v=v) for f in analysis.findings]}


def effects_json(analysis: Analysis) -> list[dict[str, Any]]:
    return [
        {
            "variable": e.covariate.name,
            "level": e.level or None,
            "reference": e.reference or None,
            **analysis.estimates.of(e.target).ends,
        }
        for e in analysis.effects
    ]


def _coefficient(analysis: Analysis, index: int) -> dict[str, Any]:
    fit, estimates = analysis.fit, analysis.estimates
    target = Target(float(fit.estimates[index]), index)
    by_method = {}
    for method in estimates.by_method:
        numbers = vars(estimates.of(target, method))
        by_method[method] = {end: numbers[end] for end in ("lower", "upper")} | known(**numbers)
        del by_method[method]["estimate"]
    t_statistic = target.estimate / estimates.of(target, "classical").std_error
    return {
        "name": fit.coefficients[index].name,
        "estimate": target.estimate,
        **({fit.family.ratio: np.exp(min(target.estimate, 700))} if fit.family.ratio else {}),
        "recommended": estimates.recommended if estimates.of(target).exists else None,
        "robustness_value": float(robustness_value(t_statistic, fit.df)),
        "intervals": by_method,
    }


def _diagnostics(evidence: Evidence) -> dict[str, Any]:
    influence, names = evidence.influence, [c.name for c in evidence.fit.coefficients]
    result: dict[str, Any] = {
        "checks": {name: asdict(check) for name, check in evidence.checks.items()},
        "influence": {
            "max_cooks_distance": influence.cooks_distance.max(),
            "max_leverage": evidence.fit.leverage.max(),
            "max_studentized_residual": np.abs(influence.studentized).max(),
            "outlier_p_value": influence.outlier_p,
            "max_dfbetas": dict(zip(names, influence.max_dfbetas, strict=True)),
        },
        "collinearity": [
            {"variable": ", ".join(one.columns), "df": one.df, "gvif": one.gvif}
            for one in evidence.inflation
        ],
        "audit": {"runs": evidence.audit.runs} if evidence.audit else None,
    }
    if found := evidence.classification:
        result["classification"] = {k: x for k, x in vars(found).items() if k != "bins"}
    return result


def _fragility(v: FitView, fragility: Fragility) -> dict[str, Any]:
    effect, removal = fragility.effect, fragility.removal
    overturned = None
    if removal and removal.refit:
        units = removal.units
        overturned = {
            "count": len(units),
            "typical_count": removal.typical,
            **(
                {"clusters": v.design.rows.unit_names(units)}
                if v.cluster_count
                else {"rows": v.design.rows.numbers[units]}
            ),
            **removal.refit.ends,
        }
    return {
        "variable": effect.covariate.name,
        "level": effect.level or None,
        "reference": effect.reference or None,
        "step": None if effect.level else asdict(effect.step),
        "estimate": effect.stated.estimate,
        "overturned_without": overturned,
        "without_term": {
            term_name(v.design.formula.terms[a.term]): a.estimate for a in fragility.alternatives
        },
        "robustness_value": fragility.robustness_value,
    }


def _predictions(predictions: Predictions) -> list[dict[str, Any]]:
    return [
        {
            "row": row + 1,
            "estimate": predictions.mean[row],
            "lower": predictions.lower[row],
            "upper": predictions.upper[row],
            "prediction_lower": predictions.case_lower[row],
            "prediction_upper": predictions.case_upper[row],
            "extrapolation": predictions.extrapolates[row],
        }
        for row in range(len(predictions.mean))
    ]
