"""The order in which levels are shown."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")


def are_numbered(levels: Sequence[str]) -> bool:
    """Whether the levels differ only in one number."""
    counts = {len(_NUMBER.findall(level)) for level in levels}
    return len({_NUMBER.sub("", level) for level in levels}) == 1 and counts == {1}


def by_number(levels: Sequence[str]) -> list[int]:
    """Levels that differ only in one number go by it, wherever the reference level falls."""
    if not are_numbered(levels):
        return list(range(len(levels)))
    return sorted(range(len(levels)), key=lambda at: float(_NUMBER.findall(levels[at])[0]))
