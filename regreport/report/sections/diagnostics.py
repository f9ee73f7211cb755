"""The section of diagnostics: the main tests of the assumptions, and the plots."""

from collections.abc import Collection
from functools import partial

import numpy as np

from ...results.checks import Check, Checks
from ..charts.drawing import MOST_DOTS
from ..charts.residuals import ResidualPlots
from ..document import Block, Figure, Panel, Row, Table
from ..text import digits
from ..text.view import FitView

MAIN_TESTS = ("shapiro_wilk", "breusch_pagan", "ncv", "link", "durbin_watson", "breusch_godfrey")


def diagnostics_section(v: FitView) -> list[Block]:
    plots = ResidualPlots(v.results, v.exhibits, v.words.label)
    names = list(v.exhibits.plots)
    panels = []
    for name in names:
        is_alone = name == names[-1] and len(names) % 2
        title, advice = v.words.label(f"panel.{name}"), v.say(f"look_{name}")
        size = (1.0, 1.45) if is_alone else (0.5, 1.6)
        panels.append(Panel(partial(plots.draw, name), title, *size, title, advice))
    caption = v.say("diagnostics_caption", thinned=MOST_DOTS if v.rows > MOST_DOTS else 0)
    blocks: list[Block] = [Figure(caption, panels)] if panels else []
    if (checks := v.results.checks) and {*MAIN_TESTS} & {*checks.tests}:
        blocks.insert(0, tests_table(v, checks, MAIN_TESTS))
    return blocks


def tests_table(v: FitView, found: Checks, only: Collection[str] = ()) -> Table:
    # The labels are in the order in which the tests are listed.
    order = (key.removeprefix("check.") for key in v.words.labels if key.startswith("check."))
    checks = {name: found.tests[name] for name in order if name in found.tests}
    if np.isfinite(p_value := found.influence.outlier_p_value):
        checks["outlier"] = Check(found.influence.max_studentized_residual, p_value)
    if found.missing_term_p is not None:
        checks["missing_term"] = Check(np.nan, found.missing_term_p)
    rows = [
        Row(
            [
                *v.labels(f"check.{name}", f"asks.{name}"),
                digits.significant(check.statistic),
                ", ".join(map(digits.count, check.df)),
                digits.exact_p_value(check.p_value),
            ]
        )
        for name, check in checks.items()
        if name in only or not only
    ]
    note = v.say("tests_note", large=found.skips_shapiro, dependent=v.structure != "rows")
    return Table(
        v.say("tests_caption", are_all=not only),
        v.labels("test", "asks", "statistic", "df", "p"),
        rows,
        "llrrr",
        note,
    )
