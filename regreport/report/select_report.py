"""The report of `select`."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..formula.terms import term_name
from ..workflows.select.selection import Selection
from ..workflows.select.validation import RESAMPLES
from . import digits
from .charts import ranges
from .charts.traces import traces
from .document import (
    Block,
    Bullets,
    Callout,
    Code,
    Document,
    Figure,
    Heading,
    Panel,
    Paragraph,
    Row,
    Table,
)
from .house_style import HouseStyle, Sections, findings_list, terminal_notes
from .presentation import json_head
from .repeat import command_line, repeat_blocks
from .sections.data import data_section
from .wording import Words

INITIALS = {"aic": "A", "bic": "B", "gcv": "G", "cv": "C", "f_test": "F"}
MOST_FREQUENCIES = 30


@dataclass(frozen=True)
class SelectReport:
    selection: Selection
    style: HouseStyle

    @cached_property
    def _names(self) -> list[str]:
        design = self.selection.design
        return [design.naming.term(term) for term in design.formula.terms]

    @property
    def _response(self) -> str:
        design = self.selection.design
        parts = (design.formula.response, *design.formula.offsets)
        return " − ".join(map(design.naming.expression, parts))

    @property
    def _chosen(self) -> list[int]:
        return list(
            np.flatnonzero(self.selection.searches["forward"].chosen(self.selection.criterion))
        )

    @property
    def _formula(self) -> str:
        return self.selection.design.formula.written_with(self.selection.terms())

    @property
    def _command(self) -> str:
        return command_line(
            "fit", self._formula, self.selection.options, self.selection.design.rows.source
        )

    def document(self) -> Document:
        words, design = self.style.words, self.selection.design
        variables = (design.columns, design.naming, self.selection.findings)
        sections: Sections = {
            "answer": lambda: [
                self._statements(words),
                self._paths(words),
                *self._next_step(words),
            ],
            "data": partial(data_section, words, design.rows, *variables, "", ("data", "results")),
            "results": partial(self._results, words),
            "appendix": partial(self._appendix, words),
        }
        title = words.say("select_title", response=self._response)
        return self.style.document(words, "select", title, design.rows, sections)

    def summary(self) -> list[Block]:
        words, design = self.style.words, self.selection.design
        heading = words.say("terminal_heading", formula=design.formula.text, rows=design.rows)
        return [
            Heading(heading),
            self._statements(words),
            *self._next_step(words),
            *terminal_notes(words, self.selection.findings),
        ]

    def _statements(self, words: Words) -> Bullets:
        selection, names = self.selection, self._names
        chosen = [names[index] for index in self._chosen]
        items = [
            words.say("select_answer", terms=chosen, total=len(names), response=self._response),
            words.say("select_error", errors=selection.errors, response=self._response),
        ]
        if selection.frequency is not None:
            firm = [names[index] for index in self._chosen if selection.frequency[index] >= 0.9]
            loose = [names[index] for index in self._chosen if selection.frequency[index] < 0.5]
            items.append(words.say("select_stability", firm=firm, loose=loose))
        return Bullets([item for item in items if item], "lead")

    def _next_step(self, words: Words) -> list[Block]:
        design = self.selection.design
        needed = {name for term in self.selection.terms() for node in term for name in node.names}
        spare_gaps = (
            set(design.rows.lost)
            - needed
            - {*design.formula.response.names, *design.rows.roles.values()}
        )
        return [
            Callout("caution", words.say("select_warning_title"), [words.say("after_selection")]),
            Paragraph(words.say("select_command", more_rows=bool(spare_gaps))),
            Code(self._command),
        ]

    def _paths(self, words: Words) -> Figure:
        selection = self.selection
        series = {}
        for name, searched in selection.searches.items():
            errors = np.sqrt(searched.scores["cv"]) * selection.response_scale
            # A path that runs into a saturated model would flatten all the others.
            errors = np.where(errors <= 1.5 * errors[0], errors, np.nan)
            # Exhaustive search has a model per number of columns, so a count of terms can recur.
            best = pd.Series(errors).groupby(searched.path.members[0].sum(axis=1)).min()
            series[words.label(f"search.{name}")] = (best.index.to_numpy(), best.to_numpy())
        _, errors = next(iter(series.values()))
        names = (words.label("axis.terms"), words.label("rmse"))
        draw = partial(
            traces,
            series=series,
            names=names,
            ringed=(len(self._chosen), errors[len(self._chosen)]),
        )
        return Figure(words.say("paths_caption"), [Panel(draw, words.say("paths_alt"), 1, 2.9)])

    def _results(self, words: Words) -> list[Block]:
        selection = self.selection
        structure = selection.design.rows.dependence.name
        intro = words.say(
            "select_intro",
            criterion=selection.criterion,
            folds=selection.folds,
            structure=structure,
        )
        errors = [
            Row(
                [
                    words.label(f"error.{name}"),
                    digits.significant(error),
                    words.label(f"how.{name}"),
                ],
                "marked" if name == "cv" else "",
            )
            for name, error in selection.errors.items()
        ]
        header = list(map(words.label, ("measure", "rmse", "meaning")))
        return [
            Paragraph(intro),
            *findings_list(words, selection.findings, "search"),
            self._choices(words),
            Heading(words.label("heading.error")),
            Table(words.say("errors_caption", response=self._response), header, errors, "lrl"),
            *self._stability(words),
        ]

    def _choices(self, words: Words) -> Table:
        searches, rows = self.selection.searches, []
        for index, name in enumerate(self._names):
            cells = [
                " ".join(letter for key, letter in INITIALS.items() if searched.chosen(key)[index])
                or digits.NOTHING
                for searched in searches.values()
            ]
            rows.append(Row([name, *cells], "marked" if index in self._chosen else ""))
        header = [words.label("term"), *(words.label(f"search.{name}") for name in searches)]
        return Table(
            words.say("choices_caption"), header, rows, "l" * len(header), words.say("choices_note")
        )

    def _stability(self, words: Words) -> list[Block]:
        frequency = self.selection.frequency
        if frequency is None:
            return []
        lines = [
            ranges.Line(
                self._names[i],
                100 * frequency[i],
                0,
                100 * frequency[i],
                i in self._chosen,
                i not in self._chosen,
            )
            for i in np.argsort(-frequency, kind="stable")[:MOST_FREQUENCIES]
        ]
        draw = partial(ranges.forest, lines=lines, name=words.label("axis.chosen"))
        panel = Panel(draw, words.say("frequency_alt"), 1, ranges.height_for(len(lines), 0.15))
        caption = words.say(
            "frequency_caption", resamples=RESAMPLES, shown=len(lines), total=len(frequency)
        )
        return [Heading(words.label("heading.stability")), Figure(caption, [panel])]

    def _appendix(self, words: Words) -> list[Block]:
        selection, design = self.selection, self.selection.design
        resamples = RESAMPLES * (selection.frequency is not None)
        methods = words.say(
            "select_methods",
            formula=design.formula.text,
            folds=selection.folds,
            resamples=resamples,
        )
        repeat = repeat_blocks(
            words, "select", design.formula.text, selection.options, design.rows.source
        )
        return [Paragraph(methods), *repeat]

    def as_json(self) -> dict[str, Any]:
        selection, design, words = self.selection, self.selection.design, self.style.words
        names = list(map(term_name, design.formula.terms))
        frequency = selection.frequency
        return json_head("select", selection.options, design.rows) | {
            "model": {"formula": design.formula.text},
            "selection": {
                search: {
                    key: list(map(term_name, selection.terms(search, key))) for key in INITIALS
                }
                for search in selection.searches
            },
            "recommended": {
                "search": "forward",
                "criterion": selection.criterion,
                "terms": list(map(term_name, selection.terms())),
                "formula": self._formula,
                "command": self._command,
            },
            "rmse": selection.errors,
            "frequency": None if frequency is None else dict(zip(names, frequency, strict=True)),
            "findings": list(map(words.finding_as_json, selection.findings)),
        }
