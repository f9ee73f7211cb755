"""The report of `bootstrap`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..core.findings import DurationsRead
from ..results.commands import Bootstrap
from .charts import ranges
from .charts.ranges import line_of
from .document import Block, Bullets, Callout, Document, Figure, Panel, Paragraph, Row, Table
from .export.head import json_head
from .export.repeat import repeat_blocks
from .house_style import HouseStyle, Sections, terminal_notes
from .sections.data import data_section
from .text import digits
from .text.wording import Words

RULES = ("normal", "pivotal", "percentile", "bca")


@dataclass(frozen=True)
class BootstrapReport:
    result: Bootstrap
    style: HouseStyle

    def _shown(self, value: float) -> str:
        return digits.beside(value, self.result.interval.width / 2)

    def document(self) -> Document:
        words, result = self.style.words, self.result
        sections: Sections = {
            "answer": lambda: [
                self._statements(words),
                self._histogram(words),
                self._verdict(words),
                *self._table(words),
            ],
            "data": partial(data_section, words, result, result.description),
            "appendix": partial(self._appendix, words),
        }
        title = words.say("bootstrap_title", statistic=result.label)
        return self.style.document(words, "bootstrap", title, result.rows, sections)

    def summary(self) -> list[Block]:
        words = self.style.words
        return [
            self._statements(words),
            *self._table(words),
            self._verdict(words),
            *terminal_notes(words, (f for f in self.result.findings if f.place != "verdict")),
        ]

    def _statements(self, words: Words) -> Bullets:
        result, interval = self.result, self.result.interval
        ends = {"lower": self._shown(interval.lower), "upper": self._shown(interval.upper)}
        items = [
            words.say(
                "bootstrap_answer",
                statistic=result.label,
                estimate=self._shown(result.estimate),
                span=words.say("span", **ends) if interval.exists else "",
                level=result.options.level,
            )
        ]
        findings = result.findings  # the estimate means nothing without its unit
        items += [words.finding(one) for one in findings if isinstance(one, DurationsRead)]
        if interval.exists:
            error, bias = result.std_error, result.bias
            numbers = {"error": digits.significant(error, 2), "bias": digits.beside(bias, error)}
            items.append(words.say("bootstrap_precision", matters=abs(bias) > error / 4, **numbers))
        return Bullets(items, "lead")

    def _histogram(self, words: Words) -> Figure:
        result, interval = self.result, self.result.interval
        line, values = line_of(result.label, interval), np.append(result.draws, result.estimate)
        alt = words.say("draws_alt", name=result.label)
        caption = words.say(
            "bootstrap_caption", resamples=result.options.resamples, interval=interval.exists
        )
        return Figure(
            caption, [Panel(partial(ranges.histogram, values=values, line=line), alt, 1, 2.7)]
        )

    def _verdict(self, words: Words) -> Callout:
        result, grade = self.result, self.result.grade
        texts = [
            words.finding(finding) for finding in result.findings if finding.place == "verdict"
        ]
        if result.interval.exists:
            agree = result.methods_agree
            texts.append(words.say("bootstrap_verdict", method=result.recommended, agree=agree))
        return Callout(grade, words.label(f"grade.{grade}"), texts)

    def _table(self, words: Words) -> list[Block]:
        rows = [
            Row(
                [
                    words.label(f"method.{name}"),
                    *map(self._shown, (one.lower, one.upper, one.width)),
                ],
                "marked" if name == self.result.recommended else "",
            )
            for name, one in self.result.intervals.items()
        ]
        caption = words.say("bootstrap_table_caption", level=self.result.options.level)
        header = list(map(words.label, ("method", "lower", "upper", "width")))
        return [Table(caption, header, rows, "lrrr")] if rows else []

    def _appendix(self, words: Words) -> list[Block]:
        result, rows = self.result, self.result.rows
        methods = words.say(
            "bootstrap_methods",
            statistic=result.text,
            resamples=result.options.resamples,
            structure=rows.structure,
            block=result.block,
        )
        return [
            Paragraph(methods),
            *repeat_blocks(words, "bootstrap", result.text, result.options, rows.source),
        ]

    def as_json(self) -> dict[str, Any]:
        result = self.result
        ends = {name: result.intervals.get(name) for name in RULES}
        return json_head("bootstrap", result.options, result.rows) | {
            "statistic": {
                "expression": result.text,
                "estimate": result.estimate,
                "std_error": result.std_error,
                "bias": result.bias,
                "recommended": result.recommended,
                "intervals": {
                    name: {"lower": one and one.lower, "upper": one and one.upper}
                    for name, one in ends.items()
                },
            },
            "findings": list(map(self.style.words.finding_as_json, result.findings)),
        }
