"""The report of `bootstrap`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..core.findings import DurationsRead
from ..inference.estimates import Interval
from ..workflows.bootstrap import Bootstrap
from . import digits
from .charts import ranges
from .document import Block, Bullets, Callout, Document, Figure, Panel, Paragraph, Row, Table
from .house_style import HouseStyle, Sections, terminal_notes
from .presentation import json_head
from .repeat import repeat_blocks
from .sections.data import data_section
from .wording import Words

RULES = ("normal", "pivotal", "percentile", "bca")


@dataclass(frozen=True)
class BootstrapReport:
    result: Bootstrap
    style: HouseStyle

    @property
    def _interval(self) -> Interval:
        result = self.result
        return result.intervals.get(
            result.recommended or "", Interval(result.estimate, np.nan, np.nan)
        )

    def _shown(self, value: float) -> str:
        return digits.beside(value, self._interval.width / 2)

    def document(self) -> Document:
        words, statistic = self.style.words, self.result.statistic
        rows = statistic.rows
        sections: Sections = {
            "answer": lambda: [
                self._statements(words),
                self._histogram(words),
                self._verdict(words),
                *self._table(words),
            ],
            "data": partial(
                data_section, words, rows, statistic.columns, statistic.naming, rows.findings
            ),
            "appendix": partial(self._appendix, words),
        }
        title = words.say("bootstrap_title", statistic=statistic.label)
        return self.style.document(words, "bootstrap", title, rows, sections)

    def summary(self) -> list[Block]:
        words = self.style.words
        return [
            self._statements(words),
            *self._table(words),
            self._verdict(words),
            *terminal_notes(words, self.result.statistic.rows.findings),
        ]

    def _statements(self, words: Words) -> Bullets:
        result, interval = self.result, self._interval
        ends = {"lower": self._shown(interval.lower), "upper": self._shown(interval.upper)}
        items = [
            words.say(
                "bootstrap_answer",
                statistic=result.statistic.label,
                estimate=self._shown(result.estimate),
                span=words.say("span", **ends) if interval.exists else "",
                level=result.options.level,
            )
        ]
        findings = result.statistic.rows.findings  # the estimate means nothing without its unit
        items += [words.finding(one) for one in findings if isinstance(one, DurationsRead)]
        if interval.exists:
            error, bias = float(result.draws.std_error), float(result.draws.bias)
            numbers = {"error": digits.significant(error, 2), "bias": digits.beside(bias, error)}
            items.append(words.say("bootstrap_precision", matters=abs(bias) > error / 4, **numbers))
        return Bullets(items, "lead")

    def _histogram(self, words: Words) -> Figure:
        result, interval = self.result, self._interval
        line = ranges.Line(
            result.statistic.label, interval.estimate, interval.lower, interval.upper
        )
        values = np.append(result.estimate + result.draws.moves, result.estimate)
        alt = words.say("draws_alt", name=result.statistic.label)
        caption = words.say(
            "bootstrap_caption", resamples=result.options.resamples, interval=interval.exists
        )
        return Figure(
            caption, [Panel(partial(ranges.histogram, values=values, line=line), alt, 1, 2.7)]
        )

    def _verdict(self, words: Words) -> Callout:
        result, own = self.result, self._interval
        warnings = [finding for finding in result.findings if finding.place == "verdict"]
        texts = list(map(words.finding, warnings))
        grade = "problem"
        if own.exists:
            gaps = [
                max(abs(i.lower - own.lower), abs(i.upper - own.upper))
                for i in result.intervals.values()
            ]
            agree = max(gaps) < 0.2 * own.width
            texts.append(words.say("bootstrap_verdict", method=result.recommended, agree=agree))
            grade = (
                "sound"
                if agree and all(warning.severity == "note" for warning in warnings)
                else "caution"
            )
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
        result, rows = self.result, self.result.statistic.rows
        methods = words.say(
            "bootstrap_methods",
            statistic=result.statistic.text,
            resamples=result.options.resamples,
            structure=rows.dependence.name,
            block=round(len(rows) / result.units.draws),
        )
        return [
            Paragraph(methods),
            *repeat_blocks(words, "bootstrap", result.statistic.text, result.options, rows.source),
        ]

    def as_json(self) -> dict[str, Any]:
        result = self.result
        is_given = bool(result.intervals)
        ends = {name: result.intervals.get(name) for name in RULES}
        return json_head("bootstrap", result.options, result.statistic.rows) | {
            "statistic": {
                "expression": result.statistic.text,
                "estimate": result.estimate,
                "std_error": float(result.draws.std_error) if is_given else None,
                "bias": float(result.draws.bias) if is_given else None,
                "recommended": result.recommended,
                "intervals": {
                    name: {"lower": one and one.lower, "upper": one and one.upper}
                    for name, one in ends.items()
                },
            },
            "findings": list(map(self.style.words.finding_as_json, result.findings)),
        }
