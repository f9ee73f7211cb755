"""What the words in a column say of time, and of who was treated."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.column import Column
from ..core.level_order import are_numbered, by_number
from ..formula.calendar import SEASONS

_EVENT = (
    r"([\W_]*(\d+|period|treat(ment)?|policy|launch|intervention|test|reform|law|change|event))?"
)
AFTER = re.compile(rf"(?i)(is_?)?(after|post){_EVENT}")
BEFORE = re.compile(rf"(?i)(before|pre|baseline){_EVENT}")
TREATED = re.compile(r"(?i)(.*[\W_])?(treat|expos|interven|pilot|policy|reform|program|adopt).*")
UNTREATED = re.compile(
    r"(?i)(.*[\W_])?(control|ctrl|comparison|placebo|hold.?out|un(treated|exposed|affected))s?"
    r"([\W_].*)?|no(t|n|ne)?([\W_].*)?|off"
)
_YEAR_FIRST = re.compile(r"\d{4}\D{1,3}\d\d?")  # such as 2020Q1 or 2020-W07


def in_order(time: Column) -> Column | None:
    """The column with its levels in the order of time, if their words give one."""
    if not time.is_categorical:
        return time
    levels, months = time.levels, [level[:3].title() for level in time.levels]
    keys: list[Any]
    if time.numbers:
        keys = list(time.numbers)
    elif are_numbered(levels):
        keys = list(np.argsort(by_number(levels)))
    elif all(map(_YEAR_FIRST.fullmatch, levels)):
        keys = [[*map(int, re.findall(r"\d+", level))] for level in levels]
    elif {*months} <= {*SEASONS["month"]} and len({*months}) == len(levels):
        keys = list(map(SEASONS["month"].index, months))
    elif len(levels) == 2 and (after := level_after(levels)) is not None:
        keys = [at == after for at in range(2)]
    else:
        return None
    return time.with_levels(tuple(level for _, level in sorted(zip(keys, levels, strict=True))))


def level_after(levels: Sequence[str]) -> int | None:
    """Which of two levels means after, where their words say so."""
    says_so = (AFTER.fullmatch(levels[at]) or BEFORE.fullmatch(levels[1 - at]) for at in range(2))
    return next((at for at, found in enumerate(says_so) if found), None)


def names_a_treatment(name: str, levels: Sequence[str]) -> bool:
    is_plain = {level.casefold() for level in levels} == {"no", "yes"}
    return bool(TREATED.fullmatch(name)) or (not is_plain and any(map(UNTREATED.fullmatch, levels)))
