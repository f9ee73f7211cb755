"""Turns a client's question into a formula and options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import skew

from ..concerns.terms.coded import are_codes
from ..core.arrays import ratio
from ..core.column import Column
from ..core.errors import InputError, literal, quoted
from ..data.dataset import Dataset
from ..design.columns.future import MOST_AHEAD, next_periods
from ..design.columns.lags import periods_of
from ..formula.nodes import backticked
from ..periods.words import in_order
from ..results.estimands import MOST_LEVELS
from .question import WITH_SCENARIOS, Incomplete, Question

SKEWED = 0.7  # a count that starts at zero and is so skewed suits Poisson regression
FEWEST_CYCLES = 2.5  # from which a season can be told
CEILING = 0.9  # a count that comes so near its total, and never passes it, is of yes and no


@dataclass(frozen=True)
class Proposal:
    formula: str
    options: dict[str, Any]


def propose(question: Question, data: Dataset, given: Mapping[str, Any]) -> Proposal:
    """The `given` options are the user's own, and the rest is chosen to suit them."""
    if not question.outcome:
        raise Incomplete("Choose the outcome.")
    if question.kind not in ("drivers", "cases", "forecast") and not question.subject:
        raise Incomplete("Choose the column that the question is about.")
    family = given.get("family") or family_for(question, data)
    terms = [_term(question, data, name) for name in question.predictors]
    options, absorbed = dict[str, Any](family=family), ""
    if question.kind in ("groups", "gap"):
        terms.insert(0, _term(question, data, question.subject))
        options |= _comparison(question, data)
    elif question.kind == "policy":
        treatment, absorbed, more = _policy(question, data, given)
        terms, options = [treatment, *terms], options | more
    elif question.kind == "forecast":
        terms = [*_trend_and_season(question, data), *terms]
        options["time"] = question.period
    elif question.kind == "solve":
        terms, options["solve_for"] = [backticked(question.subject), *terms], question.subject
    elif not terms:
        raise Incomplete("Choose at least one column that may go with the outcome.")
    elif question.kind == "drivers" and terms[1:] and family == "linear":
        options["importance"] = True
    if question.kind in WITH_SCENARIOS and "predict" not in given:
        options["predict"] = _scenarios(question, data)
    if question.exposure and family == "poisson":
        terms.append(f"offset(log({backticked(question.exposure)}))")
    return Proposal(f"{_response(question, data, family)} ~ {' + '.join(terms)}{absorbed}", options)


def family_for(question: Question, data: Dataset) -> str:
    outcome = data.column(question.outcome)
    values = outcome.values[~outcome.missing]
    if question.exposure:
        shares = ratio(outcome.values, totals := data.column(question.exposure).values)
        are_trials = CEILING <= np.nanmax(shares) <= 1 and not np.nansum(
            totals % 1 + outcome.values % 1
        )
        return "logistic" if are_trials and question.kind != "policy" else "poisson"
    if len(np.unique(values)) <= 2:  # only least squares takes a baseline for each unit
        return "linear" if question.kind in ("policy", "forecast") else "logistic"
    is_count = outcome.kind == "number" and values.min() == 0 and not (values % 1).any()
    return (
        "poisson"
        if is_count and skew(values) > SKEWED and question.kind != "forecast"
        else "linear"
    )


def _response(question: Question, data: Dataset, family: str) -> str:
    name, outcome = backticked(question.outcome), data.column(question.outcome)
    values = np.unique(outcome.values[~outcome.missing])
    if question.exposure and family != "poisson":
        total = backticked(question.exposure)
        return (
            f"cbind({name}, {total} - {name})" if family == "logistic" else f"I({name} / {total})"
        )
    if (
        len(values) == 2
        and outcome.kind == "number"
        and not question.exposure
        and {*values} != {0, 1}
    ):
        return f"I({name} == {outcome.show(values[1])})"
    if len(values) == 2 and outcome.kind == "factor" and family != "logistic":
        return f"I({name} == {literal(outcome.show(values[1]))})"
    return f"log({name})" if question.in_percent and family in ("linear", "robust") else name


def _term(question: Question, data: Dataset, name: str) -> str:
    if name in question.categories:
        return f"factor({backticked(name)})"
    column, has_groups = data.column(name), question.kind == "groups" and name == question.subject
    is_many = not column.is_categorical and len(pd.unique(column.values[~column.missing])) > 2
    is_coded = is_many and (has_groups or are_codes(name, column.values))
    return f"factor({backticked(name)})" if is_coded else backticked(name)


def _comparison(question: Question, data: Dataset) -> dict[str, Any]:
    subject = question.subject
    if question.kind == "gap":
        if not question.predictors:
            raise Incomplete("Choose at least one column to adjust for.")
        return {"focus": [subject], "beside": {"Before adjustment": "Before adjustment"}}
    is_few = len(data.categories(subject).present_levels()) <= MOST_LEVELS
    cause = {"randomised": [subject]} if question.is_randomised else {}
    return {"compare" if is_few else "focus": [subject], **cause}


def _policy(
    question: Question, data: Dataset, given: Mapping[str, Any]
) -> tuple[str, str, dict[str, Any]]:
    """The treatment's term, what follows the terms, and the options."""
    if not question.period:
        raise Incomplete("Choose the column that says when.")
    treatment, period = backticked(question.subject), backticked(question.period)
    time = in_order(data.column(question.period))
    if not time:
        raise InputError(
            f"The values of {quoted(question.period)} have no order in time. Choose a column of "
            "numbers, dates or months, or one that says before and after."
        )
    options: dict[str, Any] = {"cluster": [question.unit]} if question.unit else {}
    if len(data.categories(question.subject).present_levels()) > 2:
        if not (names := list(map(literal, question.treated))):
            raise Incomplete(f"Tick the values of {quoted(question.subject)} that had the policy.")
        test = f"%in% c({', '.join(names)})" if names[1:] else f"== {names[0]}"
        treatment = f"I({treatment} {test})"
    elif question.unit and len(moves := _moves(data, question, time)):
        is_staggered = moves.when.nunique() > 1 and abs(np.sign(moves.by).sum()) == len(moves)
        if is_staggered and not given.get("impute"):
            options["event_study"] = question.subject
        return treatment, f" | {backticked(question.unit)} + {period}", options
    if len(pd.unique(time.values[~time.missing])) == 2:
        return f"{treatment} * {period}", "", options
    if not (start := question.start.strip()):
        raise Incomplete("Give the first period of the policy, or the column that names the units.")
    if time.is_categorical:
        if start not in time.levels:
            raise Incomplete(f"The first period must be one of those in {quoted(question.period)}.")
        later = ", ".join(map(literal, time.levels[time.levels.index(start) :]))
        return f"{treatment} * I({period} %in% c({later}))", "", options
    start = start if re.fullmatch(r"-?[\d.]+", start) else literal(start)
    return f"{treatment} * I({period} >= {start})", "", options


def _moves(data: Dataset, question: Question, time: Column) -> pd.DataFrame:
    """Each time that the treatment changes within a unit, and which way."""
    columns = {"unit": data.categories(question.unit), "on": data.column(question.subject)}
    frame = pd.DataFrame({name: one.values for name, one in (columns | {"when": time}).items()})
    frame = frame.dropna().sort_values("when")
    frame["by"] = frame.groupby("unit").on.diff().fillna(0)
    return frame[frame.by != 0]


def _trend_and_season(question: Question, data: Dataset) -> list[str]:
    if not question.period:
        raise Incomplete("Choose the column that says when.")
    time, name = data.column(question.period), backticked(question.period)
    (unit, size), count = periods_of(question.period, time)[1], len(time.values)
    if time.kind == "date":
        seasons: dict[tuple[str, float], tuple[str, int]] = {
            ("months", 1): ("month", 12),
            ("months", 3): ("quarter", 4),
        }
        seasons |= {("units", 1): ("weekday", 7), ("weekdays", 1): ("weekday", 5)}
        part, length = seasons.get((unit, size), ("", 0))
        season = f"{part}({name})"
    else:  # a year with a fraction, as R writes a series
        length = round(1 / size) if round(1 / size) in (4, 12) else 0
        season = f"factor(round({name} * {length}) %% {length})"
    return [name, season] if 0 < FEWEST_CYCLES * length <= count else [name]


def _scenarios(question: Question, data: Dataset) -> dict[str, list[Any]]:
    """The typed cases, or the coming periods with any values that were typed for them."""
    names = question.inputs
    frame = pd.DataFrame(
        {name: pd.Series(question.cases.get(name, ()), dtype=object) for name in names}
    )
    frame = frame.fillna("").map(str.strip)
    if question.kind == "forecast":
        if not (question.ahead.isdecimal() and 0 < int(question.ahead) <= MOST_AHEAD):
            raise Incomplete(f"Give the number of periods ahead, from 1 to {MOST_AHEAD:,}.")
        periods = next_periods(question.period, data.column(question.period), int(question.ahead))
        frame = frame.reindex(range(len(periods)), fill_value="").assign(
            **{question.period: periods}
        )
    frame = frame[(frame != "").any(axis=1)]
    if frame.empty or (frame == "").any(axis=None):
        raise Incomplete("Fill in the new cases, or give a file of them.")
    return {
        name: list(map(_typed, frame[name]))
        if _has_numbers(question, data, name)
        else list(frame[name])
        for name in frame.columns
    }


def _has_numbers(question: Question, data: Dataset, name: str) -> bool:
    if name == question.outcome or name in question.categories:
        return name == question.outcome
    return data.column(name).kind == "number"


def _typed(cell: str) -> float | str:
    return float(cell) if re.fullmatch(r"-?\d*\.?\d+", cell) else cell
