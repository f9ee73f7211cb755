"""Several models side by side, as papers print them."""

import numpy as np
from markupsafe import Markup

from ...results.estimands import MOST_LEVELS
from ...results.intervals import Estimate
from ..document import Block, Bullets, Cell, Row, Table, Text
from ..text import digits
from ..text.view import FitView


def models_blocks(v: FitView) -> list[Block]:
    others = dict(v.results.beside)
    if v.results.least_squares:
        others[v.words.label("least_squares")] = v.results.least_squares
    if not others:
        return []
    views = {name: FitView(other, v.words) for name, other in others.items()}
    views[v.words.label("main_model" if v.results.beside else "robust_fit")] = v
    columns = [_cells(one) for one in views.values()]
    labels = dict.fromkeys(label for cells in (columns[-1], *columns) for label in cells)
    rows = [Row([label, *(cells.get(label, "") for cells in columns)]) for label in labels]
    facts: dict[str, list[Text]] = {
        v.count_key: [digits.count(one.rows) for one in views.values()],
        "r_squared": [digits.to_place(one.results.summary.r_squared, 3) for one in views.values()],
        "aic": [digits.to_place(one.results.summary.aic, 1) for one in views.values()],
        "verdict": [v.words.label(f"short.{one.results.grade}") for one in views.values()],
    }
    if len({one.modelled for one in views.values()}) > 1:  # which makes their AIC unlike, too
        facts = {"response": [one.modelled for one in views.values()], **facts}
    if "response" in facts or not np.isfinite(v.results.summary.aic):
        del facts["aic"]
    rows += [Row([v.words.label(key), *cells], "muted") for key, cells in facts.items()]
    header = [v.words.label("coefficient"), *(f"({at})" for at in range(1, len(views) + 1))]
    header[1:] = [f"{at} {name}"[:40] for at, name in zip(header[1:], views, strict=True)]
    style, align = "wide" if len(views) > 5 else "numbers", "l" + "r" * len(views)
    table = Table(v.say("models_caption"), header, rows, align, v.say("models_note"), style)
    about = [_in_brief(one, name) for name, one in views.items()]
    return [table, Bullets(about, "numbered")] if v.results.beside else [table]


def _in_brief(v: FitView, name: str) -> Markup:
    ranked = v.results.verdict.raised if v.results.verdict else []
    concerns = v.labels(*dict.fromkeys(f"topic.{c.topic}" for c in ranked))
    name = "" if name == v.results.formula.text else name
    return v.say(
        "model_in_brief", name=name, formula=v.formula, grade=v.results.grade, concerns=concerns
    )


def _cells(v: FitView) -> dict[str, Text | Cell]:
    cells = dict[str, Text | Cell]()
    for term in sorted(v.results.terms, key=lambda one: not one.term):
        if len(term.quantities) > MOST_LEVELS:
            cells[v.naming.term(term.term)] = v.words.label("included")
        else:
            cells |= {e.label: _cell(e.quantity.recommended) for e in term.entries if e.quantity}
    return cells | dict.fromkeys(v.absorbed, v.words.label("absorbed"))


def _cell(found: Estimate) -> Cell:
    error = digits.framed("({})", digits.beside(found.std_error, found.std_error))
    star = "*" if found.sign else "\u2007"  # a space as wide as a digit keeps the column straight
    return Cell(digits.beside(found.estimate, found.std_error) + star, error)
