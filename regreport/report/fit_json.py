"""The JSON result of `fit`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..diagnostics.verdict.evidence import Evidence
from ..effects.comparisons import Comparison
from ..effects.fragility import Fragility, robustness_value
from ..effects.predictions import Predictions
from ..effects.questions import Contrast
from ..formula.terms import term_name
from ..inference.estimates import Estimates, Target
from ..workflows.fit import Analysis
from .asked import claims_of
from .presentation import json_head, known
from .remedy import remedy_json
from .sentences import statements_json
from .view import FitView

_NOT_ESTIMABLE: dict[str, Any] = dict.fromkeys(("estimate", "lower", "upper", "recommended")) | {
    "intervals": {}
}


def fit_json(v: FitView) -> dict[str, Any]:
    analysis, design = v.analysis, v.design
    fit, evidence = analysis.fit, analysis.evidence
    model = {"formula": design.formula.text, "family": fit.family.name, "df_residual": fit.df}
    result: dict[str, Any] = json_head("fit", analysis.options, design.rows) | {
        "model": model
        | known(**asdict(analysis.summary))
        | ({"event": design.event} if design.event else {}),
        "coefficients": _coefficients(analysis),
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
    result["verdict"] = analysis.grade
    result |= {key: found for key, found in _questions(v).items() if found}
    if fit.set_aside is not None and analysis.least_squares:
        result["robust"] = {
            "set_aside": np.sort(design.rows.numbers[fit.set_aside]),
            "least_squares": _coefficients(analysis.least_squares),
        }
    if analysis.predictions:
        result["predictions"] = _predictions(analysis, analysis.predictions)
        result["model"]["cv_rmse"] = analysis.predictions.error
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


def _by_method(estimates: Estimates, target: Target) -> dict[str, Any]:
    intervals = {}
    for method in estimates.by_method:
        numbers = vars(estimates.of(target, method))
        ends = {end: numbers[end] for end in ("lower", "upper")}
        intervals[method] = ends | known(
            **{k: x for k, x in numbers.items() if k not in ("estimate", *ends)}
        )
    recommended = estimates.recommended if estimates.of(target).exists else None
    return {"recommended": recommended, "intervals": intervals}


def _coefficients(analysis: Analysis) -> list[dict[str, Any]]:
    return [_coefficient(analysis, index) for index in range(len(analysis.fit.estimates))]


def _coefficient(analysis: Analysis, index: int) -> dict[str, Any]:
    fit, estimates = analysis.fit, analysis.estimates
    target = Target(float(fit.estimates[index]), index)
    t_statistic = target.estimate / estimates.of(target, "classical").std_error
    t_statistic /= 1 if fit.family.has_dispersion else fit.sigma
    return {
        "name": fit.coefficients[index].name,
        "estimate": target.estimate,
        **({fit.family.ratio: np.exp(min(target.estimate, 700))} if fit.family.ratio else {}),
        "robustness_value": float(robustness_value(t_statistic, fit.df)),
        **_by_method(estimates, target),
    }


def _questions(v: FitView) -> dict[str, list[dict[str, Any]]]:
    analysis = v.analysis
    models = {"main": analysis, **analysis.beside} if analysis.beside else {}
    shares = analysis.importance.shares if analysis.importance else []
    return {
        "comparisons": [
            row for one in analysis.questions.comparisons for row in _comparisons(v, one)
        ],
        "contrasts": [_contrast(analysis, one) for one in analysis.questions.contrasts],
        "models": [
            {
                "name": name,
                "formula": model.fit.design.formula.text,
                "rows_used": model.fit.design.rows.used,
                "coefficients": _coefficients(model),
                "effects": effects_json(model),
                "verdict": model.grade,
            }
            for name, model in models.items()
        ],
        "importance": [
            {
                "variable": one.covariate.name,
                "share": one.interval.estimate,
                "lower": one.interval.lower,
                "upper": one.interval.upper,
            }
            for one in shares
        ],
    }


def _comparisons(v: FitView, comparison: Comparison) -> Iterator[dict[str, Any]]:
    covariate, estimates = comparison.covariate, v.analysis.estimates
    found = {
        (effect.step, effect.within and effect.within.name): replace(claim, target=effect.target)
        for claim, effect in zip(claims_of(v, comparison), comparison.effects, strict=True)
    }
    lost = [(step, within and within.name) for step, within in comparison.lost]
    for step, within in [*found, *lost]:
        level, reference = (
            covariate.column.show(x) if step.kind == "level" else None
            for x in (step.end, step.start)
        )
        names = {
            "variable": covariate.name,
            "level": level,
            "reference": reference,
            "within": within,
        }
        if claim := found.get((step, within)):
            yield names | claim.interval(estimates).ends | _by_method(estimates, claim.target)
        else:
            yield names | _NOT_ESTIMABLE


def _contrast(analysis: Analysis, contrast: Contrast) -> dict[str, Any]:
    names = {"name": contrast.name or contrast.text, "expression": contrast.text}
    if not (target := contrast.target):
        return names | _NOT_ESTIMABLE
    expression, found = contrast.expression, _by_method(analysis.estimates, target)
    ends = {end: expression.shown(x) for end, x in analysis.estimates.of(target).ends.items()}
    for one in found["intervals"].values():
        one |= {end: expression.shown(one[end]) for end in ("lower", "upper")}
        if expression.is_exponent:
            one |= {
                key: one[key] * ends["estimate"]
                for key in ("std_error", "typical_width")
                if key in one
            }
    return names | ends | found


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
    if not (evidence.fit.family.has_dispersion or evidence.fit.sigma == 1):
        result["dispersion"] = evidence.fit.sigma**2
    if evidence.left_out:
        result["left_out"] = list(map(asdict, evidence.left_out.differences))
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


def _predictions(analysis: Analysis, predictions: Predictions) -> list[dict[str, Any]]:
    return [
        {
            "row": row + 1,
            **({"id": predictions.ids[row]} if predictions.ids else {}),
            "estimate": predictions.mean[row],
            "lower": predictions.lower[row],
            "upper": predictions.upper[row],
            "prediction_lower": predictions.case_lower[row],
            "prediction_upper": predictions.case_upper[row],
            "extrapolation": predictions.extrapolates[row],
            **_other_methods(analysis, predictions, row),
        }
        for row in range(len(predictions.mean))
    ]


def _other_methods(analysis: Analysis, predictions: Predictions, row: int) -> dict[str, Any]:
    if row >= len(predictions.targets):
        return {}
    target = predictions.targets[row]
    return {"predictor": {"estimate": target.estimate, **_by_method(analysis.estimates, target)}}
