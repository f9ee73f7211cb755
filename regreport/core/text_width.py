"""How wide text is in a chart."""

import unicodedata
from collections.abc import Sequence

LETTER_WIDTH = 0.057  # inches


def text_width(text: str) -> float:
    """Its width in inches, by counting letters. An East Asian one is nearly twice as wide."""
    widths = (
        sum(
            1.85 if unicodedata.east_asian_width(c) in "WF" else 1.15 if c.isupper() else 1
            for c in line
        )
        for line in text.split("\n")
    )
    return LETTER_WIDTH * max(widths)


def needs_full_width(levels: Sequence[str]) -> bool:
    """Whether the levels' names are too long to stand side by side in half a page."""
    words = [word for level in levels for word in (level.split() if len(level) > 12 else [level])]
    return len(levels) * (max(map(text_width, words), default=0) + 0.06) > 2.5
