"""A quantity in the pieces from which its sentences are made."""

from copy import copy

import numpy as np
from markupsafe import Markup

from ...core.column import looks_like_year
from ...formula.naming import Naming
from ...results.estimands import PERIODS, Change, Coefficient, Combination, Scenario, Setting
from ...results.intervals import Interval
from ...results.quantity import Quantity
from ..document import Text, plain
from . import digits
from .grammar import SELF_EXPLAINING, marks_presence
from .wording import Words


def shown(value: float, interval: Interval) -> str:
    """The value, with the digits that the interval warrants."""
    if not interval.exists:
        return digits.trimmed(value)
    # The interval of a ratio can reach thousands of percent on one side only.
    is_lopsided = interval.upper - interval.estimate > 3 * (interval.estimate - interval.lower)
    return digits.beside(value, min(interval.width / 2, 5 * abs(value) if is_lopsided else np.inf))


def setting_name(setting: Setting, naming: Naming) -> str:
    """Its label if it has one, and else its value."""
    variable, value, resolution = setting.variable, setting.value, setting.resolution
    label = naming.level(variable.node, setting.text)
    if label != setting.text or resolution is None or variable.levels:
        return label
    if variable.kind == "date":
        return variable.show(value if resolution < 0.02 else round(value))
    text = digits.trimmed(float(np.round(value, 1 - int(np.floor(np.log10(resolution or 1))))), 12)
    return text.replace(",", "") if looks_like_year(value) else text


class Stated:
    """A quantity on the scale on which it is worded. Templates know it as `s` or `claim`."""

    def __init__(self, quantity: Quantity, naming: Naming, words: Words, name: Text = "") -> None:
        self._quantity, self._naming, self._words, self._name = quantity, naming, words, name
        self.is_change = isinstance(quantity.estimand, Change)
        self.is_prediction = isinstance(quantity.estimand, Scenario)
        self.estimate, self.is_clear = quantity.estimate, quantity.is_clear
        self.interval = quantity.estimand.worded_interval(quantity.interval)
        self.near, self.far = sorted((self.interval.lower, self.interval.upper), key=abs)
        self.is_unclear = self.interval.exists and not self.is_clear
        self.mark = ""

    @property
    def name(self) -> Text:
        estimand = self._quantity.estimand
        if isinstance(estimand, Combination):
            return estimand.name or estimand.written
        if not isinstance(estimand, Coefficient):
            return self._name
        return self._words.label("the_mean") if estimand.term < 0 else estimand.label

    def size(self, value: float, roughly: bool = False) -> str:
        """How large a value on the scale of the wording is."""
        if roughly:
            return digits.significant(abs(value), 2)
        # Three figures are enough to read aloud, as long as they keep the ends apart.
        interval = self.interval
        if interval.exists and interval.width and interval.estimate:
            third = 10 ** np.floor(np.log10(abs(interval.estimate)) - 1)
            interval = interval.widened(np.clip(2.01 * third / interval.width, 1, 10))
        return shown(abs(value), interval)

    def like(self, other: "Stated") -> "Stated":
        """Another estimate of the same quantity, with the digits of this one."""
        moved, shift = copy(other), other.interval.estimate - self.interval.estimate
        moved.interval = Interval(*(x + shift for x in self.interval.ends.values()))
        return moved

    def value(self, estimate: float) -> str:
        """Another estimate of the same quantity."""
        return (
            shown(float(self._quantity.estimand.worded(estimate)), self._quantity.worded())
            + self.mark
        )

    def span(self, interval: Interval) -> Markup:
        """Another interval for the same quantity."""
        if not interval.exists:
            return Markup.escape(self._words.label("withheld") + self.mark)
        worded = self._quantity.estimand.worded_interval(interval)
        return (
            self._words.span(shown(worded.lower, worded), shown(worded.upper, worded)) + self.mark
        )


class StatedChange(Stated):
    """An effect in units, percent or percentage points, with the names of what moves."""

    def __init__(self, quantity: Quantity, naming: Naming, words: Words) -> None:
        super().__init__(quantity, naming, words)
        change = quantity.change
        variable, step, kind = change.variable, change.step, change.outcome.kind
        self.variable, self.unit = naming.expression(change.moved), naming.unit(variable.node)
        self.step, self.mark = step, words.label(f"mark.{kind}")
        self.period = words.label(f"period.{PERIODS[step.size]}") if step.kind == "days" else ""
        self.start = self.end = self.level = self.reference = ""
        if step.is_fixed:
            ends = [Setting(variable, value, step.size / 100) for value in (step.start, step.end)]
            self.start, self.end = (setting_name(one, naming) for one in ends)
            # A number such as 0 or 1 reads as a level once it has a label.
            if change.level or naming.level(variable.node, ends[1].text) != ends[1].text:
                self.reference, self.level = self.start, self.end
        self.is_presence = marks_presence(self.variable, self.start, self.end)
        self.is_self_explaining = all(map(SELF_EXPLAINING.fullmatch, (self.level, self.reference)))
        self.is_condition, self.is_cause = variable.is_condition, variable.is_randomised
        self.has_jump, self.horizon = (
            change.has_jump,
            "settled" if change.settles else change.horizon,
        )
        self.cutoff, self.by, self.group = None, "", ""
        if at := change.cutoff:
            self.cutoff = naming.expression(at.variable.node), setting_name(at, naming)
        if within := change.within:
            self.by, self.group = (
                naming.expression(within.variable.node),
                setting_name(within, naming),
            )
        self.held, self.at = "", ""
        if change.at:
            self.held, self.at = (
                naming.expression(change.at.variable.node),
                setting_name(change.at, naming),
            )
        self.elasticity = change.elasticity(quantity.interval)
        self.chances = quantity.before_and_after if kind == "chance" else None
        self.counts = quantity.before_and_after if kind == "count" else None

    @property
    def name(self) -> Markup:
        change = self._quantity.change
        level = self.level if change.level and not self.is_condition else ""
        variable = self._naming.expression(change.variable.node)
        return self.in_group(
            self._words.say("claim_name", variable=variable, level=level, reference=self.reference)
        )

    @property
    def short_step(self) -> Markup:
        return self._words.say("short_step", s=self)

    def in_group(self, name: Text) -> Markup:
        return self._words.say("in_group", name=name, by=self.by, group=self.group)

    def name_and_step(self, letters: int = 1000) -> str:
        """Where it is too long, the level is the last thing to be cut."""
        brief = copy(self)
        if self.level and len(self.variable + self.level + self.reference) > letters:
            brief.variable, brief.reference = _cut(self.variable), _cut(self.reference)
        mark = ":" if self.level else ","
        return plain(self.in_group(f"{brief.variable}{mark} {plain(brief.short_step)}"))


def _cut(text: str, letters: int = 12) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"
