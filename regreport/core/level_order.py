"""The order in which levels are shown."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")


def by_number(levels: Sequence[str]) -> list[int]:
    """Levels that differ only in one number go by it, wherever the reference level falls."""
    numbers = [_NUMBER.findall(level) for level in levels]
    is_numbered = len({_NUMBER.sub("", x) for x in levels}) == 1 and {*map(len, numbers)} == {1}
    return sorted(range(len(levels)), key=lambda at: float(numbers[at][0]) if is_numbered else at)
