"""The JSON result of `fit`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ...formula.terms import term_name
from ...results.checks import Checks
from ...results.estimands import Change, Coefficient, Combination, Estimand, Scenario, Variable
from ...results.fit import Results
from ...results.model import TermEntries
from ...results.quantity import Quantity
from ...results.questions import (
    AcrossModels,
    Compared,
    Contrasted,
    Fragility,
    Predictions,
)
from ...results.verdict import Concern, Verdict
from ..text.view import FitView, move_phrase
from ..text.wording import as_json
from .head import json_head, known
from .repeat import changed_options

_NOT_ESTIMABLE: dict[str, Any] = dict.fromkeys(("estimate", "lower", "upper", "recommended")) | {
    "intervals": {}
}


def fit_json(v: FitView) -> dict[str, Any]:
    results, verdict = v.results, v.results.verdict
    model = {
        "formula": results.formula.text,
        "family": results.family.name,
        "df_residual": results.df,
    }
    model |= known(**asdict(results.summary)) | ({"event": results.event} if results.event else {})
    found: dict[str, Any] = json_head("fit", results.options, results.rows) | {
        "model": model,
        "coefficients": _coefficients(results),
        "terms": [
            {k: x for k, x in asdict(test).items() if k != "index"} for test in results.tests
        ],
        "effects": effects_json(results),
        "answer": [
            {
                "kind": said.kind,
                "text": as_json(v.tell(said.phrases)),
                **said.facts,
                "verdict": results.grade_of(said),
            }
            for said in results.statements
        ],
        "remedy": remedy_json(results),
        "checks": {},
    }
    findings = list(map(v.words.finding_as_json, results.findings))
    if results.checks and verdict:
        found |= _diagnostics(results.checks)
        found["fragility"] = list(map(_fragility, results.fragility))
        found["trust"] = _trust(verdict)
        found["alternatives"] = list(_alternatives(v, verdict))
        findings += [
            _concern(v, c)
            for c in verdict.concerns
            if c.is_raised or c.status == "allowed" or c.is_noteworthy
        ]
    findings += [
        {"key": one.macro, "severity": "note", "text": as_json(v.tell([one]))}
        for one in results.remarks
    ]
    found["verdict"] = results.grade
    found |= {key: rows for key, rows in _questions(results).items() if rows}
    if results.least_squares:
        least_squares = _coefficients(results.least_squares)
        found["robust"] = {"set_aside": results.set_aside_numbers, "least_squares": least_squares}
    if imputation := results.imputation:
        found["imputation"] = {
            "count": imputation.count,
            "rows": imputation.rows,
            "helpers": list(imputation.helpers),
            "complete_rows": _coefficients(results, imputation.complete_rows),
        }
    if study := results.event_study:
        found["event_study"] = {
            "average": study.average.in_units.ends,
            "periods": [
                {"since": one.since, **one.in_units.ends, "units": one.units}
                for one in study.periods
            ],
            "earlier_p_value": study.earlier.p_value if study.earlier else None,
        }
    if ahead := results.forecast:
        found["forecast"] = {"error": list(ahead.errors), "naive_error": list(ahead.naive_errors)}
    if results.predictions:
        found["predictions"] = list(_predictions(results, results.predictions))
        model["cv_rmse"] = results.predictions.error
    return found | {"findings": findings}


def _concern(v: FitView, concern: Concern) -> dict[str, str]:
    severity = concern.grade if concern.is_raised else "note"
    return {
        "key": concern.key,
        "severity": severity,
        "text": as_json(v.on_concern(concern, in_full=True)),
    }


def _trust(verdict: Verdict) -> dict[str, str]:
    """The gravest status of each topic."""
    order = ("pass", "allowed", "unchecked", "caution", "problem")
    statuses = defaultdict(list)
    for concern in verdict.concerns:
        statuses[concern.topic].append(concern.status)
    return {topic: max(found, key=order.index) for topic, found in statuses.items()}


def _alternatives(v: FitView, verdict: Verdict) -> Iterator[dict[str, Any]]:
    for concern in verdict.concerns:
        for alternative in concern.alternatives:
            for move in alternative.moves:
                yield {
                    "concern": concern.topic,
                    "text": as_json(v.tell([move_phrase(alternative, move)])),
                    "column": alternative.column or None,
                    **_subject(move.stated.estimand),
                    **move.in_units.ends,
                    "verdict": move.grade,
                }


def _subject(estimand: Estimand) -> dict[str, Any]:
    if isinstance(estimand, Change):
        return _names(estimand) | ({"within": estimand.within.text} if estimand.within else {})
    names: dict[str, Any] = dict.fromkeys(("variable", "level", "reference"))
    if isinstance(estimand, Combination):
        return names | {"name": estimand.name or estimand.text}
    return names | ({"row": estimand.row + 1} if isinstance(estimand, Scenario) else {})


def _names(change: Change) -> dict[str, Any]:
    levels = {"level": change.level or None, "reference": change.reference or None}
    return {"variable": change.variable.name, **levels}


def effects_json(results: Results) -> list[dict[str, Any]]:
    return [_names(effect.stated.change) | effect.per_unit.ends for effect in results.effects]


def _by_method(results: Results, quantity: Quantity) -> dict[str, Any]:
    intervals = {}
    for method, estimate in quantity.by_method.items():
        numbers = {name: x for name, x in vars(estimate).items() if name != "estimate"}
        intervals[method] = {"lower": estimate.lower, "upper": estimate.upper} | known(**numbers)
    recommended = results.method if quantity.recommended.exists else None
    return {"recommended": recommended, "intervals": intervals}


def _coefficients(
    results: Results, terms: Sequence[TermEntries] | None = None
) -> list[dict[str, Any]]:
    ratio = results.family.ratio
    return [
        {
            "name": quantity.estimand.name,
            "estimate": quantity.estimate,
            **({ratio: np.exp(min(quantity.estimate, 700))} if ratio else {}),
            "robustness_value": entry.robustness_value,
            **_by_method(results, quantity),
        }
        for term in (results.terms if terms is None else terms)
        for entry in term.entries
        if (quantity := entry.quantity) and isinstance(quantity.estimand, Coefficient)
    ]


def _questions(results: Results) -> dict[str, list[dict[str, Any]]]:
    models = {"main": results, **results.beside} if results.beside else {}
    shares = results.importance.shares if results.importance else []
    return {
        "comparisons": [row for one in results.comparisons for row in _comparisons(results, one)],
        "contrasts": [_contrast(results, one) for one in results.contrasts],
        "models": [
            {
                "name": name,
                "formula": model.formula.text,
                "rows_used": model.rows.used,
                "coefficients": _coefficients(model),
                "effects": effects_json(model),
                "verdict": model.grade,
            }
            for name, model in models.items()
        ],
        "explained": list(_explained(results.across_models)) if results.across_models else [],
        "importance": [
            {
                "variable": one.variable.name,
                "share": one.interval.estimate,
                "lower": one.interval.lower,
                "upper": one.interval.upper,
            }
            for one in shares
        ],
    }


def _explained(found: AcrossModels) -> Iterator[dict[str, Any]]:
    for model, parts in found.parts.items():
        for part in parts:
            names = (Variable(node, "number").name for node in part.by)
            by = (" + " if part.is_absorbed else ":").join(names)
            about = {"model": model, "variable": found.estimand.variable.name, "by": by}
            yield about | part.interval.ends


def _comparisons(results: Results, compared: Compared) -> Iterator[dict[str, Any]]:
    def names(change: Change) -> dict[str, Any]:
        return _names(change) | {"within": change.within.text if change.within else None}

    for gap in compared.in_units:
        yield names(gap.change) | gap.interval.ends | _by_method(results, gap)
    yield from (names(change) | _NOT_ESTIMABLE for change in compared.lost)


def _contrast(results: Results, contrast: Contrasted) -> dict[str, Any]:
    estimand, quantity = contrast.estimand, contrast.quantity
    names = {"name": estimand.name or estimand.text, "expression": estimand.text}
    if not quantity:
        return names | _NOT_ESTIMABLE
    worded, found = quantity.worded(), _by_method(results, quantity)
    for one in found["intervals"].values():
        one |= {end: estimand.worded(one[end]) for end in ("lower", "upper")}
        if estimand.is_exponent:
            one |= {
                key: one[key] * worded.estimate
                for key in ("std_error", "typical_width")
                if key in one
            }
    return names | worded.ends | found


def _diagnostics(checks: Checks) -> dict[str, Any]:
    found: dict[str, Any] = {
        "checks": {name: asdict(check) for name, check in checks.tests.items()},
        "influence": asdict(checks.influence),
        "collinearity": [
            {"variable": ", ".join(one.columns), "df": one.df, "gvif": one.gvif}
            for one in checks.inflation
        ],
        "audit": {"runs": checks.audit.runs} if checks.audit else None,
    }
    if checks.dispersion is not None:
        found["dispersion"] = checks.dispersion
    if checks.left_out is not None:
        found["left_out"] = [
            {
                "column": one.node.text,
                "level": one.level,
                "used": one.means[0],
                "left_out": one.means[1],
            }
            | {"count": one.count, "gap": one.gap, "p_value": one.p_value}
            for one in checks.left_out
        ]
    if checks.discrimination:
        found["classification"] = asdict(checks.discrimination)
    return found


def _fragility(fragility: Fragility) -> dict[str, Any]:
    change, removal = fragility.quantity.change, fragility.removal
    overturned = None
    if removal and removal.refit:
        overturned = {
            "count": len(removal.identities),
            "typical_count": removal.typical,
            "clusters" if removal.members.noun == "cluster" else "rows": removal.identities,
            **removal.refit.ends,
        }
    return _names(change) | {
        "step": None if change.level else asdict(change.step),
        "estimate": fragility.quantity.estimate,
        "overturned_without": overturned,
        "without_term": {term_name(one.term): one.estimate for one in fragility.without_terms},
        "robustness_value": fragility.robustness_value,
    }


def _predictions(results: Results, predictions: Predictions) -> Iterator[dict[str, Any]]:
    for row in range(len(predictions.mean)):
        found = {
            "row": row + 1,
            **({"id": predictions.ids[row]} if predictions.ids else {}),
            "estimate": predictions.mean[row],
            "lower": predictions.lower[row],
            "upper": predictions.upper[row],
            "prediction_lower": predictions.case_lower[row],
            "prediction_upper": predictions.case_upper[row],
            "extrapolation": predictions.extrapolates[row],
        }
        for predictor in results.predictors[row : row + 1]:
            found["predictor"] = {"estimate": predictor.estimate, **_by_method(results, predictor)}
        yield found


def remedy_json(results: Results) -> dict[str, Any] | None:
    if not results.remedy:
        return None
    run = results.remedy.run
    options = changed_options("fit", run.options)
    if found := run.predictions:  # so that the options repeat the run from anywhere that it ran
        given = run.options.predict
        options["predict"] = given if isinstance(given, str) else _scenarios(found, run.options.id)
    return {"formula": run.formula.text, "options": options, "verdict": run.grade}


def _scenarios(found: Predictions, id_column: str | None) -> dict[str, Any]:
    columns = {
        str(name): column.values
        if column.kind == "number"
        else list(map(column.show, column.values))
        for name, column in found.inputs.items()
    }
    return columns | ({id_column: found.ids} if id_column and found.ids else {})
