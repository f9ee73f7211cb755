"""Page one: the effects in words, one chart, and the verdict."""

import numpy as np

from ...results.periods import Forecast
from ..document import Block, Bullets, Callout, Paragraph, Row, Table, Text, plain
from ..text.view import FitView
from .headline_chart import headline_chart
from .predictions import all_predictions, few_predictions
from .verdict import verdict_box

LEAST_ROOM = 0.7  # inches, by a count that errs by about as much on the safe side
MOST_PERIODS = 6
TABLE_HEAD, TABLE_ROW = 0.7, 0.22  # inches


def answer_section(v: FitView) -> list[Block]:
    statements, verdict = statement_bullets(v), verdict_box(v)
    scope = Paragraph(v.tell(v.results.scope), "note")
    forecast, predictions, tables = v.results.forecast, v.results.predictions, []
    if forecast:
        tables.append(_periods_table(v, forecast))
    elif predictions and len(predictions.mean) > 1:
        tables.append(few_predictions(v, predictions))
    room = _room_for_chart(v, statements, scope, verdict)
    room -= sum(TABLE_HEAD + TABLE_ROW * len(table.rows) for table in tables)
    blocks: list[Block] = [*filter(None, [headline_chart(v, room)]), verdict]
    # The verdict must be on page one, even if the chart cannot be.
    blocks = [statements, *tables, scope, *(blocks if room > LEAST_ROOM else blocks[::-1])]
    if predictions and not v.results.options.shows("effects"):  # which would list the others
        shown = MOST_PERIODS if forecast else len(predictions.shown_rows)
        blocks += [all_predictions(v, predictions)] if len(predictions.mean) > shown else []
    return blocks


def _periods_table(v: FitView, forecast: Forecast) -> Table:
    """The periods run across, and of many only some are shown."""
    ahead, found = forecast.ahead, forecast.predictions
    rows = np.unique(
        np.linspace(0, len(ahead.values) - 1, MOST_PERIODS).round().astype(int)
    ).tolist()
    cases = [found.worded(row)[1] for row in rows]
    lines = [
        Row([v.say(f"forecast_{end}"), *(v.shown(one.ends[end], one) for one in cases)])
        for end in ("estimate", "lower", "upper")
    ]
    header = [v.roles["time"], *map(forecast.when, rows)]
    return Table(v.say("periods_caption"), header, lines, "l" + "r" * len(rows))


def statement_bullets(v: FitView) -> Bullets:
    """Where only some statements are in doubt, those are marked."""
    statements = v.results.statements
    grades = [v.results.grade_of(said) if said.subjects else "" for said in statements]
    texts = [v.tell(said.phrases) for said in statements]
    if "sound" in grades:
        texts = [
            v.say("marked_statement", grade=g, text=t) for g, t in zip(grades, texts, strict=True)
        ]
    return Bullets(texts, "lead")


def _room_for_chart(v: FitView, statements: Bullets, scope: Paragraph, verdict: Callout) -> float:
    """Inches left on a Letter page, from a cautious count of the lines of text."""

    def inches(text: Text, letters: int, line: float) -> float:
        width = sum(1 if letter < "\u1100" else 2 for letter in plain(text))
        return -(-width // letters) * line + 0.07

    options = v.results.options
    used = 3.35 + 0.35 * (len(options.title or "") > 42 or len(v.subject) > 14)
    used += sum(inches(text, 84, 0.215) for text in statements.items) + inches(
        scope.text, 120, 0.16
    )
    used += sum(inches(text, 98, 0.19) for text in verdict.paragraphs)
    used += sum(
        inches(text, 104, 0.19) for text in options.text.get("answer", "").split("\n\n") if text
    )
    return (9.4 if options.paper == "letter" else 10.1) - used
