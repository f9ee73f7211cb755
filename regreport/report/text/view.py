"""The names and facts of one model that its sentences share, and the way to word its phrases."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from ...core.column import Column, looks_like_year
from ...core.options import WeightKind
from ...formula.nodes import Node, Shifted
from ...results.estimands import Change, Scenario, Setting
from ...results.exhibits import Exhibits
from ...results.fit import Results
from ...results.intervals import NO_INTERVAL, Interval
from ...results.quantity import Phrase, Quantity, phrase
from ...results.questions import Explained
from ...results.rows import Members
from ...results.verdict import Alternative, Concern, Move, Subject
from ..document import Text, plain
from . import digits
from .grammar import singular
from .stated import Stated, StatedChange, setting_name, shown
from .wording import Words, series

MOST_INPUTS = 3  # that can name a scenario


class Vocabulary:
    """Plain values about the model as a whole. Templates know it as `v`."""

    def __init__(self, results: Results, words: Words) -> None:
        rows, naming, formula = results.rows, results.naming, results.formula
        self._naming, self._words, self._is_checked = naming, words, bool(results.verdict)
        self.family, self.scale = results.family, results.scale.kind
        self.is_logistic, self.is_robust = (self.family.name == x for x in ("logistic", "robust"))
        self.in_percent, self.level = results.scale.is_relative, digits.level(results.options.level)
        self.is_sampled = rows.weight_kind is WeightKind.SAMPLING
        self.has_trials = rows.weight_kind is WeightKind.TRIALS
        self.rows, self.effective_rows = rows.cases, round(rows.effective_size)
        self.row = words.label("a_case" if rows.is_split else "a_row")
        self.structure, self.holds_outcomes = rows.structure, rows.holds_outcomes
        self.cluster_count, self.second_count, *_ = (*rows.clusters, 0, 0)
        self.roles = {role: naming.column(name) for role, name in rows.roles.items()}
        self.cluster_names = [name for role, name in self.roles.items() if role.endswith("cluster")]
        self.absorbed, self.has_offset = (
            list(map(naming.term, formula.absorbed)),
            bool(formula.offsets),
        )
        self.variables, self.several = len(results.variables), len(results.claims) > 1
        self.parameters, self.compares_groups = results.parameters, results.compares_groups
        self.has_only_groups = all(variable.has_groups for variable in results.variables)
        self.response_columns = self.columns(formula.response.names)
        response, subject = formula.response, results.scale.subject
        self.modelled = self.name_of(response.parts[0] if response.is_call("cbind") else response)
        self.subject = self.response = self.name_of(subject)
        self.unit, self.response_axis = naming.unit(subject), naming.axis(subject)
        if exposure := results.scale.exposure:
            base, exposure = results.scale.base, exposure.bare
            if exposure.tags == ("/",) and exposure.parts[1].kind == "number":
                base, exposure = base * float(exposure.parts[1].text), exposure.parts[0]
            name = self.name_of(exposure)
            is_plural = singular(name.lower()) != name.lower()
            names = {
                "exposure": name,
                "unit": naming.unit(exposure) or (name.lower() if is_plural else ""),
            }
            rate = words.say("rate_of", v=self, base=base, **names)
            self.response = self.response_axis = plain(rate)
        elif self.scale == "chance":
            event = naming.level(response, results.event)
            self.response = plain(words.say("chance_of", subject=self.subject, event=event))
            self.response_axis = f"{self.response[0].upper()}{self.response[1:]} (%)"
        # A scenario has its own exposure, so its prediction is a count and not a rate.
        self.predicted = self.subject if self.scale == "count" else self.response
        self.predicted_axis = self.predicted if self.scale == "count" else self.response_axis
        self.is_solved, self.solved_unit, self._solves_for_a_year = False, "", False
        if results.predictions and results.predictions.solved:
            unknown = Node("name", results.predictions.solved.unknown)
            self.is_solved, self.solved_unit = True, naming.unit(unknown)
            self._solves_for_a_year = results.predictions.solved.is_year
            self.predicted, self.predicted_axis = self.name_of(unknown), naming.axis(unknown)
        # What a share of the variation is a share of.
        self.explained = plain(words.say("beyond_offset", v=self, has_offset=self.has_offset))

    def shown(self, value: float, like: Interval) -> str:
        is_year = self._solves_for_a_year and looks_like_year(value)
        return digits.without_commas(shown(value, like)) if is_year else shown(value, like)

    def name_of(self, node: Node) -> str:
        return self._naming.expression(node)

    def columns(self, names: Sequence[str], last: str = "and") -> Markup:
        return series(map(self._naming.column, names), last=last)

    def named(self, members: Members, most: int = 6) -> Markup:
        nouns = {"cluster": self.roles.get("cluster"), "row": self._words.label("a_row"), "": ""}
        cases = members.count if members.are_cases else 0
        noun = nouns[members.noun] or ""
        if all(name.lower().startswith(f"{noun.lower()} ") for name in members.names):
            noun = ""  # as in "Plant 41"
        return self._words.say(
            "named_units", noun=noun, names=members.names, cases=cases, most=most
        )

    def plain_value(self, interval: Interval) -> str:
        return self.shown(interval.estimate, interval)

    def plain_span(self, interval: Interval, like: Interval | None = None) -> Markup:
        if not interval.exists:
            return Markup.escape(
                self._words.label("withheld") if self._is_checked else digits.NOTHING
            )
        lower, upper = (
            self.shown(end, like or interval) for end in (interval.lower, interval.upper)
        )
        return self._words.span(lower, upper)


def move_phrase(alternative: Alternative, move: Move) -> Phrase:
    stated, other = move.stated, move.other
    facts = {"how": alternative.name, "s": stated, "other": other}
    if move.kind == "width":
        return phrase("moved_width", ratio=other.interval.width / stated.interval.width, **facts)
    return phrase(f"moved_{move.kind or 'little'}", places=move.places, **facts)


class FitView(Vocabulary):
    """The results with the templates, from which the sections are written."""

    def __init__(self, results: Results, words: Words) -> None:
        self._vocabulary = Vocabulary(
            results, words
        )  # macros get this, and cannot reach the results
        vars(self).update(vars(self._vocabulary))
        self.results, self.words, self.naming = results, words, results.naming
        self.count_key = "cases" if results.rows.is_split else "rows"

    @property
    def exhibits(self) -> Exhibits:
        assert self.results.exhibits
        return self.results.exhibits

    @property
    def formula(self) -> str:
        """The formula as it was typed, but with a dot written out."""
        formula = self.results.formula
        has_dot = re.search(r"(?<![\w.`])\.(?![\w.`])", formula.text)
        return formula.written_with(formula.terms) if has_dot else formula.text

    def paragraphs(self, macro: str, /, **values: Any) -> list[Markup]:
        worded = {name: self._worded(value) for name, value in values.items()}
        return self.words.paragraphs(macro, v=self._vocabulary, **worded)

    def say(self, macro: str, /, **values: Any) -> Markup:
        return Markup(" ").join(self.paragraphs(macro, **values))

    def on_concern(self, concern: Concern, in_full: bool = False) -> Markup:
        """What was found and what it does to the answer; `in_full`, with advice to the analyst."""
        found, *more = self.paragraphs(concern.key, **concern.finding.values)
        texts, largest = [found], concern.largest_move
        if largest and (largest[1].kind or concern.usual_status != "pass"):
            texts.append(self.tell([move_phrase(*largest)]))
        if concern.is_raised:
            texts += more if in_full else more[:1]
        return self.tell(texts)

    def subject_name(self, subject: Subject) -> Text:
        """What a statement is about, in a word or two."""
        if isinstance(subject, Node | Change):
            return self.name_of(subject if isinstance(subject, Node) else subject.moved)
        return self.stated(Quantity.of(subject, NO_INTERVAL)).name

    def tell(self, phrases: Iterable[Phrase | Markup]) -> Markup:
        return Markup(" ").join(filter(None, map(self._worded, phrases)))

    def _worded(self, value: Any) -> Any:
        """What a macro is given in place of the value."""
        match value:
            case Phrase():
                return self.say(value.macro, **value.values)
            case Quantity():
                return self.stated(value)
            case Change():
                return self.lost_name(value)
            case Scenario():
                return self.scenario_name(value.row, in_sentence=True)
            case Explained():
                return self.part_name(value)
            case Setting():
                return setting_name(value, self.naming)
            case Node():
                return self.name_of(value)
            case list() | tuple():
                return list(map(self._worded, value))
        return value

    def stated(self, quantity: Quantity) -> Stated:
        if isinstance(estimand := quantity.estimand, Change):
            return self.change(quantity)
        name = self.say("prediction_name", name=estimand) if isinstance(estimand, Scenario) else ""
        return Stated(quantity, self.naming, self.words, name)

    def change(self, quantity: Quantity) -> StatedChange:
        return StatedChange(quantity, self.naming, self.words)

    def lost_name(self, change: Change) -> Markup:
        stated = self.change(Quantity.of(change, NO_INTERVAL))
        ends = (Setting(change.variable, value) for value in (change.step.end, change.step.start))
        gap = f" {self.words.label('against')} ".join(
            setting_name(end, self.naming) for end in ends
        )
        return stated.in_group(gap if change.step.is_fixed else stated.variable)

    def part_name(self, part: Explained) -> Markup:
        return self.say("part_name", by=list(part.by), is_absorbed=part.is_absorbed)

    def labels(self, *keys: str) -> list[Text]:
        return list(map(self.words.label, keys))

    def cell(self, name: str, column: Column, row: int, with_unit: bool = True) -> str:
        """A value of a scenario: as it was typed, but without the digits of a computed one."""
        node, value = Node("name", name), float(column.values[row])
        label = self.naming.level(node, written := column.show(value))
        if (
            column.kind != "number"
            or label != written
            or (looks_like_year(value) and value % 1 == 0)
        ):
            return label
        size = digits.trimmed(value, 12 if value % 1 == 0 or float(f"{value:.6g}") == value else 4)
        return (
            plain(self.say("amount", size=size, unit=self.naming.unit(node))) if with_unit else size
        )

    def scenario_name(self, row: int, in_sentence: bool = False) -> str:
        """Its --id, or else the values in which the scenarios differ."""
        found = self.results.predictions
        assert found
        columns = {n: c for n, c in found.inputs.items() if np.ptp(c.values) > 0} or found.inputs
        if found.solved:
            columns = {found.solved.response: found.solved.targets} | columns
        columns = {n: c for n, c in columns.items() if not isinstance(n, Shifted)} or columns
        name = found.ids[row] if found.ids else ""
        if name or not 0 < len(columns) <= MOST_INPUTS:
            return plain(self.say("scenario", name=name, number=row + 1, in_sentence=in_sentence))
        values = [(self.naming.column(n), self.cell(n, c, row)) for n, c in columns.items()]
        if found.solved and self.scale == "chance":
            values[0] = f"the {self.response}", digits.level(found.solved.targets.values[row])
        return plain(self.say("scenario_by_values", values=values, in_sentence=in_sentence))
