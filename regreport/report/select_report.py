"""The report of `select`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ..formula.terms import term_name
from ..results.commands import Selection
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
from .export.head import json_head
from .export.repeat import command_line, repeat_blocks
from .house_style import HouseStyle, Sections, findings_list, terminal_notes
from .sections.data import data_section
from .text import digits
from .text.wording import Words

INITIALS = {"aic": "A", "bic": "B", "gcv": "G", "cv": "C", "f_test": "F"}
MOST_FREQUENCIES = 30


@dataclass(frozen=True)
class SelectReport:
    selection: Selection
    style: HouseStyle

    @property
    def _response(self) -> str:
        parts = (self.selection.formula.response, *self.selection.formula.offsets)
        return " − ".join(map(self.selection.naming.expression, parts))

    @property
    def _formula(self) -> str:
        return self.selection.formula.written_with(self.selection.terms)

    @property
    def _command(self) -> str:
        return command_line(
            "fit", self._formula, self.selection.options, self.selection.rows.source
        )

    def document(self) -> Document:
        words, selection = self.style.words, self.selection
        sections: Sections = {
            "answer": lambda: [
                self._statements(words),
                self._paths(words),
                *self._next_step(words),
            ],
            "data": partial(
                data_section, words, selection, selection.description, "", ("data", "results")
            ),
            "results": partial(self._results, words),
            "appendix": partial(self._appendix, words),
        }
        title = words.say("select_title", response=self._response)
        return self.style.document(words, "select", title, selection.rows, sections)

    def summary(self) -> list[Block]:
        words, selection = self.style.words, self.selection
        heading = words.say("terminal_heading", formula=selection.formula.text, rows=selection.rows)
        return [
            Heading(heading),
            self._statements(words),
            *self._next_step(words),
            *terminal_notes(words, self.selection.findings),
        ]

    def _statements(self, words: Words) -> Bullets:
        selection, frequency = self.selection, self.selection.frequency
        chosen = {term: selection.naming.term(term) for term in selection.terms}
        items = [
            words.say(
                "select_answer",
                terms=[*chosen.values()],
                total=len(selection.formula.terms),
                response=self._response,
            ),
            words.say(
                "select_error",
                errors=selection.errors,
                is_useless=selection.is_useless,
                response=self._response,
            ),
        ]
        if frequency is not None:
            firm = [name for term, name in chosen.items() if frequency[term] >= 0.9]
            loose = [name for term, name in chosen.items() if frequency[term] < 0.5]
            items.append(words.say("select_stability", firm=firm, loose=loose))
        return Bullets([item for item in items if item], "lead")

    def _next_step(self, words: Words) -> list[Block]:
        selection = self.selection
        needed = {name for term in selection.terms for node in term for name in node.names}
        spare_gaps = (
            set(selection.rows.lost)
            - needed
            - {*selection.formula.response.names, *selection.rows.roles.values()}
        )
        return [
            Callout("caution", words.say("select_warning_title"), [words.say("after_selection")]),
            Paragraph(words.say("select_command", more_rows=bool(spare_gaps))),
            Code(self._command),
        ]

    def _paths(self, words: Words) -> Figure:
        searches, count = self.selection.searches, len(self.selection.terms)
        series = {words.label(f"search.{name}"): one.errors for name, one in searches.items()}
        _, errors = next(iter(series.values()))
        names = (words.label("axis.terms"), words.label("rmse"))
        draw = partial(
            traces,
            series=series,
            names=names,
            ringed=(count, errors[count]),
        )
        return Figure(words.say("paths_caption"), [Panel(draw, words.say("paths_alt"), 1, 2.9)])

    def _results(self, words: Words) -> list[Block]:
        selection = self.selection
        intro = words.say(
            "select_intro",
            criterion=selection.criterion,
            folds=selection.folds,
            structure=selection.rows.structure,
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
        selection, searches, rows = self.selection, self.selection.searches, []
        for term in selection.formula.terms:
            cells = [
                " ".join(letter for key, letter in INITIALS.items() if term in searched.chosen[key])
                or digits.NOTHING
                for searched in searches.values()
            ]
            rows.append(
                Row(
                    [selection.naming.term(term), *cells],
                    "marked" if term in selection.terms else "",
                )
            )
        header = [words.label("term"), *(words.label(f"search.{name}") for name in searches)]
        return Table(
            words.say("choices_caption"), header, rows, "l" * len(header), words.say("choices_note")
        )

    def _stability(self, words: Words) -> list[Block]:
        frequency = self.selection.frequency
        if frequency is None:
            return []
        lines = []
        for term in sorted(frequency, key=lambda term: -frequency[term])[:MOST_FREQUENCIES]:
            name, share = self.selection.naming.term(term), 100 * frequency[term]
            is_chosen = term in self.selection.terms
            lines.append(ranges.Line(name, share, 0, share, is_chosen, not is_chosen))
        draw = partial(ranges.forest, lines=lines, name=words.label("axis.chosen"))
        panel = Panel(draw, words.say("frequency_alt"), 1, ranges.height_for(len(lines), 0.15))
        caption = words.say(
            "frequency_caption",
            resamples=self.selection.resamples,
            shown=len(lines),
            total=len(frequency),
        )
        return [Heading(words.label("heading.stability")), Figure(caption, [panel])]

    def _appendix(self, words: Words) -> list[Block]:
        selection = self.selection
        methods = words.say(
            "select_methods",
            formula=selection.formula.text,
            folds=selection.folds,
            resamples=selection.resamples,
        )
        repeat = repeat_blocks(
            words, "select", selection.formula.text, selection.options, selection.rows.source
        )
        return [Paragraph(methods), *repeat]

    def as_json(self) -> dict[str, Any]:
        selection, words = self.selection, self.style.words
        frequency = selection.frequency
        return json_head("select", selection.options, selection.rows) | {
            "model": {"formula": selection.formula.text},
            "selection": {
                search: {key: list(map(term_name, searched.chosen[key])) for key in INITIALS}
                for search, searched in selection.searches.items()
            },
            "recommended": {
                "search": "forward",
                "criterion": selection.criterion,
                "terms": list(map(term_name, selection.terms)),
                "formula": self._formula,
                "command": self._command,
            },
            "rmse": selection.errors,
            "frequency": None
            if frequency is None
            else {term_name(t): x for t, x in frequency.items()},
            "findings": list(map(words.finding_as_json, selection.findings)),
        }
