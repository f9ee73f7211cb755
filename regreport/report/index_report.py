"""The index that compares the groups of a --by run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..core.findings import Finding, GroupRefused
from ..diagnostics.verdict.claims import Claim
from ..effects.marginal import Effect
from ..inference.estimates import Interval
from . import digits
from .charts import ranges
from .document import Block, Bullets, Callout, Cell, Document, Figure, Panel, Row, Table, Text
from .fit_json import effects_json
from .fit_report import FitReport
from .house_style import HouseStyle, findings_list, terminal_notes
from .phrases import phrase_of
from .presentation import json_head
from .view import FitView
from .wording import Words

MOST_EFFECTS = 4
MOST_GROUPS = 40
Compared = list[tuple[FitView, Effect, dict[str, Interval]]]


@dataclass(frozen=True)
class IndexReport:
    column: str
    reports: Mapping[str, FitReport]
    file_names: Mapping[str, str]  # what stands for {group}
    findings: list[Finding]
    refusals: list[GroupRefused]
    style: HouseStyle

    def _views(self, words: Words) -> dict[str, FitView]:
        return {group: FitView(report.analysis, words) for group, report in self.reports.items()}

    def document(self) -> Document:
        views = self._views(words := self.style.words)
        compared = self._compared(views)
        sections = {
            "answer": lambda: [
                self._statements(views, compared),
                *self._refusals(words),
                *self._plot(views, compared),
                self._table(views, compared),
                *findings_list(words, self.findings, "data"),
            ]
        }
        title = words.say(
            "index_title", response=next(iter(views.values())).subject, column=self.column
        )
        return self.style.document(words, "index", title, None, sections)

    def summary(self) -> list[Block]:
        views = self._views(words := self.style.words)
        compared = self._compared(views)
        return [
            self._statements(views, compared),
            self._table(views, compared),
            *terminal_notes(words, [*self.findings, *self.refusals]),
        ]

    def _compared(self, views: dict[str, FitView]) -> Compared:
        """The effects most often on page one, each for one and the same step in every group."""
        stated: dict[tuple[str, ...], list[tuple[FitView, Effect]]] = {}
        for v in views.values():
            nodes = [s.covariate.node for s in v.analysis.answer.statements if s.covariate]
            for effect in (e for e in v.effects_by_rank if e.covariate.node in nodes):
                stated.setdefault(_identity(effect), []).append((v, effect))
        compared = []
        for (v, model), *_ in sorted(stated.values(), key=len, reverse=True)[:MOST_EFFECTS]:
            estimates = {
                group: other.worded(other.analysis.for_step(effect, model.step))
                for group, other in views.items()
                for effect in other.analysis.effects
                if _identity(effect) == _identity(model) and other.scale == v.scale
            }
            compared.append((v, model, estimates))
        return compared

    def _statements(self, views: dict[str, FitView], compared: Compared) -> Bullets:
        first = next(iter(views.values()))
        counts = {"done": len(views), "refused": len(self.refusals)}
        items = [
            first.say(
                "index_answer", formula=first.design.formula.text, column=self.column, **counts
            )
        ]
        for v, effect, estimates in compared[:2]:
            ranked = sorted(estimates.items(), key=lambda pair: pair[1].estimate)
            low, high = ((group, _value(v, one)) for group, one in (ranked[0], ranked[-1]))
            items += [
                v.say(
                    "index_spread", s=phrase_of(v, Claim(effect.stated, effect)), low=low, high=high
                )
            ] * (len(ranked) > 1)
        return Bullets(items, "lead")

    def _refusals(self, words: Words) -> list[Block]:
        refused = list(map(words.finding, self.refusals))
        return [Callout("problem", words.say("index_refused_title"), refused)] if refused else []

    def _plot(self, views: dict[str, FitView], compared: Compared) -> list[Block]:
        panels = []
        groups = list(views)[:MOST_GROUPS]
        for v, effect, estimates in compared:
            found = [estimates.get(group, Interval(*[float("nan")] * 3)) for group in groups]
            lines = [
                ranges.Line(group, one.estimate, one.lower, one.upper, is_open=not one.sign)
                for group, one in zip(groups, found, strict=True)
            ]
            draw = partial(ranges.forest, lines=lines, name=v.say("change_axis"))
            height = ranges.height_for(len(lines), 0.28 if len(lines) < 7 else 0.16)
            alt, width = v.say("forest_alt", names=groups), 1 if len(compared) == 1 else 0.5
            panels.append(Panel(draw, alt, width, height, v.name_and_step(effect)))
        if not panels:
            return []
        facts = {"level": self.style.options.level, "shown": len(groups), "total": len(views)}
        return [Figure(compared[0][0].say("index_caption", **facts), panels)]

    def _table(self, views: dict[str, FitView], compared: Compared) -> Table:
        compared, words, rows = compared[:2], next(iter(views.values())).words, []
        for group, v in views.items():
            cells: list[Text | Cell] = [group, digits.count(v.rows)]
            for _, _, estimates in compared:
                one = estimates.get(group)
                cells.append(Cell(_value(v, one), v.plain_span(one)) if one else digits.NOTHING)
            file_name = self.file_names[group] if self.file_names[group] != group else ""
            rows.append(Row([*cells, Cell(words.label(f"grade.{v.analysis.grade}"), file_name)]))
        effects = [v.name_and_step(effect) for v, effect, _ in compared]
        header = [self.column, words.label("rows"), *effects, words.label("report")]
        return Table(
            words.say("index_table_caption"), header, rows, "lr" + "r" * len(effects) + "l"
        )

    def as_json(self) -> dict[str, Any]:
        groups = [
            {
                "group": group,
                "file_name": self.file_names[group],
                "rows_used": report.analysis.fit.design.rows.used,
                "effects": effects_json(report.analysis),
            }
            for group, report in self.reports.items()
        ]
        findings = list(map(self.style.words.finding_as_json, [*self.findings, *self.refusals]))
        return json_head("fit", self.style.options) | {
            "groups": groups,
            "refused": {refusal.group: refusal.message for refusal in self.refusals},
            "findings": findings,
        }


def _value(v: FitView, interval: Interval) -> Text:
    is_unclear = interval.exists and not interval.sign
    value = v.plain_value(interval) + v.mark()
    return digits.carrying(v.say("index_value", value=value, unclear=is_unclear), value)


def _identity(effect: Effect) -> tuple[str, ...]:
    """A level can only be compared between groups that share its reference."""
    step, horizon = effect.step, effect.covariate.horizon
    exact = (str(step.start), str(step.size)) if step.kind == "between" else ()
    return (effect.covariate.name, effect.level, effect.reference, step.kind, horizon, *exact)
