"""Several models side by side, as papers print them."""

import numpy as np

from ...effects.marginal import MOST_LEVELS
from ...inference.estimates import Target
from .. import digits
from ..document import Block, Bullets, Cell, Row, Table, Text
from ..view import FitView


def models_blocks(v: FitView) -> list[Block]:
    others = dict(v.analysis.beside)
    if v.analysis.least_squares:
        others[v.words.label("least_squares")] = v.analysis.least_squares
    if not others:
        return []
    views = {name: FitView(other, v.words) for name, other in others.items()}
    views[v.words.label("main_model" if v.analysis.beside else "robust_fit")] = v
    columns = [_cells(one) for one in views.values()]
    labels = dict.fromkeys(label for cells in (columns[-1], *columns) for label in cells)
    rows = [Row([label, *(cells.get(label, "") for cells in columns)]) for label in labels]
    facts: dict[str, list[Text]] = {
        v.count_key: [digits.count(one.rows) for one in views.values()],
        "r_squared": [digits.to_place(one.analysis.summary.r_squared, 3) for one in views.values()],
        "aic": [digits.to_place(one.analysis.summary.aic, 1) for one in views.values()],
        "verdict": [v.words.label(f"short.{one.analysis.grade}") for one in views.values()],
    }
    if len({one.modelled for one in views.values()}) > 1:  # which makes their AIC unlike, too
        facts = {"response": [one.modelled for one in views.values()], **facts}
    if "response" in facts or not np.isfinite(v.analysis.summary.aic):
        del facts["aic"]
    rows += [Row([v.words.label(key), *cells], "muted") for key, cells in facts.items()]
    header = [v.words.label("coefficient"), *(f"({at})" for at in range(1, len(views) + 1))]
    header[1:] = [f"{at} {name}"[:40] for at, name in zip(header[1:], views, strict=True)]
    style, align = "wide" if len(views) > 5 else "numbers", "l" + "r" * len(views)
    table = Table(v.say("models_caption"), header, rows, align, v.say("models_note"), style)
    about = [
        one.say("model_in_brief", name=name, concerns=_concerns(one)) for name, one in views.items()
    ]
    return [table, Bullets(about, "numbered")] if v.analysis.beside else [table]


def _concerns(v: FitView) -> list[str]:
    ranked = v.analysis.verdict.ranked if v.analysis.verdict else []
    return list(dict.fromkeys(v.words.label(f"topic.{c.topic}") for c in ranked if c.is_raised))


def _cells(v: FitView) -> dict[str, Text | Cell]:
    fit, cells = v.analysis.fit, dict[str, Text | Cell]()
    widths = np.bincount(fit.term_of + 1)
    for index, coefficient in sorted(
        enumerate(fit.coefficients), key=lambda pair: pair[1].term < 0
    ):
        if widths[coefficient.term + 1] > MOST_LEVELS:
            cells[v.naming.term(v.design.formula.terms[coefficient.term])] = v.words.label(
                "included"
            )
            continue
        own = v.analysis.estimates.of(Target(float(fit.estimates[index]), index))
        error = digits.framed("({})", digits.beside(own.std_error, own.std_error))
        star = "*" if own.sign else "\u2007"  # a space as wide as a digit keeps the column straight
        cells[coefficient.label] = Cell(digits.beside(own.estimate, own.std_error) + star, error)
    return cells | dict.fromkeys(v.absorbed, v.words.label("absorbed"))
