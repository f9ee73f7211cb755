"""The tables of predictions: a few for page one, and all of them."""

from functools import partial

import numpy as np

from ...formula.nodes import Node
from ...results.quantity import phrase
from ...results.questions import Predictions
from ..document import Cell, Row, Table, Text
from ..text import digits
from ..text.view import FitView

MOST_SCENARIOS = 100
MOST_SCENARIO_COLUMNS = 4


def few_predictions(v: FitView, predictions: Predictions) -> Table:
    shown, rows = predictions.shown_rows, []
    for row in shown:
        name = v.scenario_name(row) + (" ▲" if predictions.extrapolates[row] else "")
        rows.append(Row([name, *_numbers(v, predictions, row)]))
    header = [*v.labels("scenario"), *_heads(v, predictions)]
    caption = v.say("predictions_caption", shown=len(shown), total=len(predictions.mean))
    notes = [phrase("for_the_average")] if v.is_solved and _has_cases(predictions) else []
    notes += [phrase("few_predictions_note")] if predictions.extrapolates[shown].any() else []
    return Table(caption, header, rows, "lrrr"[: len(header)], v.tell(notes))


def _has_cases(predictions: Predictions) -> bool:
    return not np.isnan(predictions.case_lower).all()


def _heads(v: FitView, predictions: Predictions) -> list[Text]:
    estimate = "solved" if v.is_solved else "chance" if v.scale == "chance" else "prediction"
    heads = [*v.labels(estimate), v.say("interval_head")]
    return heads + (v.labels("case_interval") if _has_cases(predictions) else [])


def _numbers(v: FitView, predictions: Predictions, row: int) -> list[Text]:
    mean, case = predictions.worded(row)
    if np.isnan(mean.estimate):
        return [digits.NOTHING] * (2 + _has_cases(predictions))
    spans = [
        v.say("solved_range", interval=one, like=mean) if np.isinf(one.width) else v.plain_span(one)
        for one in (mean, case)
    ]
    return [v.plain_value(mean), *spans[: 1 + _has_cases(predictions)]]


def all_predictions(v: FitView, predictions: Predictions, is_whole: bool = False) -> Table:
    count = len(predictions.mean)
    varying = sorted(predictions.inputs.items(), key=lambda pair: np.ptp(pair[1].values) == 0)
    inputs = dict(varying if is_whole else varying[:MOST_SCENARIO_COLUMNS])
    rows = []
    for row in range(count if is_whole else min(count, MOST_SCENARIOS)):
        flag = v.words.label("extrapolation") if predictions.extrapolates[row] else ""
        name = (predictions.ids and predictions.ids[row]) or str(row + 1)
        cells: list[Text | Cell] = [Cell(name, flag, "caution")]
        cells += [v.cell(name, column, row, False) for name, column in inputs.items()]
        rows.append(Row([*cells, *_numbers(v, predictions, row)]))
    if count > len(rows):
        rows.append(Row([v.say("more_in_json", count=count - len(rows))], "muted"))
    names = (v.naming.axis(Node("name", name)) for name in inputs)
    header = [*v.labels("scenario"), *names, *_heads(v, predictions)]
    align = "l" + "".join("l" if c.is_categorical else "r" for c in inputs.values()) + "rrr"
    facts = {"flagged": predictions.extrapolates.any(), "hidden": len(varying) - len(inputs)}
    note = v.say("predictions_note", cases=_has_cases(predictions), **facts)
    whole = partial(all_predictions, v, predictions, True)
    return Table(
        v.say("predictions_caption"), header, rows, align[: len(header)], note, whole=whole
    )
