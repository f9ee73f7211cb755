"""The index that compares the groups of a --by run."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..results.fit import GroupResults
from ..results.intervals import NO_INTERVAL
from ..results.quantity import Quantity
from ..results.questions import AcrossModels
from .charts import ranges
from .charts.ranges import line_of
from .document import Block, Bullets, Callout, Cell, Document, Figure, Panel, Row, Table, Text
from .export.fit_json import effects_json
from .export.head import json_head
from .house_style import HouseStyle, findings_list, terminal_notes
from .text import digits
from .text.view import FitView
from .text.wording import Words

MOST_GROUPS = 40  # in a chart


@dataclass(frozen=True)
class IndexReport:
    results: GroupResults
    style: HouseStyle

    def _views(self, words: Words) -> list[tuple[FitView, AcrossModels]]:
        """Each effect that is compared, with the view of the first group that has it."""
        groups = self.results.groups
        return [
            (FitView(groups[next(iter(c.quantities))], words), c) for c in self.results.compared
        ]

    def _first(self, words: Words) -> FitView:
        return FitView(next(iter(self.results.groups.values())), words)

    def document(self) -> Document:
        words = self.style.words
        sections = {
            "answer": lambda: [
                self._statements(words),
                *self._refusals(words),
                *self._plot(words),
                self._table(words),
                *findings_list(words, self.results.findings, "data"),
            ]
        }
        title = words.say(
            "index_title", response=self._first(words).subject, column=self.results.column
        )
        return self.style.document(words, "index", title, None, sections)

    def summary(self) -> list[Block]:
        words, notes = self.style.words, [*self.results.findings, *self.results.refusals]
        return [self._statements(words), self._table(words), *terminal_notes(words, notes)]

    def _statements(self, words: Words) -> Bullets:
        results, first = self.results, self._first(words)
        counts = {"done": len(results.groups), "refused": len(results.refusals)}
        formula = first.results.formula.text
        items = [first.say("index_answer", formula=formula, column=results.column, **counts)]
        for v, compared in self._views(words)[:2]:
            if len(ranked := sorted(compared.quantities.items(), key=lambda x: x[1].estimate)) > 1:
                low, high = ((group, _value(v, one)) for group, one in (ranked[0], ranked[-1]))
                step = Quantity.of(compared.estimand, NO_INTERVAL)
                items.append(v.say("index_spread", s=step, low=low, high=high))
        return Bullets(items, "lead")

    def _refusals(self, words: Words) -> list[Block]:
        refused = list(map(words.finding, self.results.refusals))
        return [Callout("problem", words.say("index_refused_title"), refused)] if refused else []

    def _plot(self, words: Words) -> list[Block]:
        panels, views, groups = [], self._views(words), list(self.results.groups)[:MOST_GROUPS]
        for v, compared in views:
            found = {group: one.worded() for group, one in compared.quantities.items()}
            found = {group: found.get(group, NO_INTERVAL) for group in groups}
            lines = [
                replace(line_of(group, one), is_open=not one.sign) for group, one in found.items()
            ]
            draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
            height = ranges.height_for(len(lines), 0.28 if len(lines) < 7 else 0.16)
            alt, width = v.say("forest_alt", names=groups), 1 if len(views) == 1 else 0.5
            panels.append(Panel(draw, alt, width, height, _name(v, compared)))
        if not panels:
            return []
        facts = {"shown": len(groups), "total": len(self.results.groups)}
        return [
            Figure(
                views[0][0].say("index_caption", level=self.style.options.level, **facts), panels
            )
        ]

    def _table(self, words: Words) -> Table:
        views, rows = self._views(words)[:2], []
        for group, results in self.results.groups.items():
            v, file_name = FitView(results, words), self.results.file_names[group]
            cells: list[Text | Cell] = [group, digits.count(v.rows)]
            for one in (compared.quantities.get(group) for _, compared in views):
                cells.append(
                    Cell(_value(v, one), v.plain_span(one.worded())) if one else digits.NOTHING
                )
            grade = Cell(
                words.label(f"grade.{results.grade}"), "" if file_name == group else file_name
            )
            rows.append(Row([*cells, grade]))
        effects = [_name(v, compared) for v, compared in views]
        header = [self.results.column, words.label("rows"), *effects, words.label("report")]
        return Table(
            words.say("index_table_caption"), header, rows, "lr" + "r" * len(effects) + "l"
        )

    def as_json(self) -> dict[str, Any]:
        results = self.results
        groups = [
            {
                "group": group,
                "file_name": results.file_names[group],
                "rows_used": one.rows.used,
                "effects": effects_json(one),
            }
            for group, one in results.groups.items()
        ]
        findings = [*results.findings, *results.refusals]
        return json_head("fit", self.style.options) | {
            "groups": groups,
            "refused": {refusal.group: refusal.message for refusal in results.refusals},
            "findings": list(map(self.style.words.finding_as_json, findings)),
        }


def _name(v: FitView, compared: AcrossModels) -> str:
    return v.change(Quantity.of(compared.estimand, NO_INTERVAL)).name_and_step()


def _value(v: FitView, quantity: Quantity) -> Text:
    stated = v.change(quantity)
    value = v.plain_value(stated.interval) + stated.mark
    return digits.carrying(v.say("index_value", value=value, unclear=stated.is_unclear), value)
