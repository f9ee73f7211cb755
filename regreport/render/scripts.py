"""Names in writing systems that run from right to left, or whose letters join."""

import re
from functools import cache

from ..report.text.wording import BUILT_IN

OWN_FONT = str(BUILT_IN / "fonts" / "sans-regular.otf")
KEEP_DIRECTION = "\u200e"
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = re.compile(f"{_LETTER}+(?:[ _]+{_LETTER}+)*")
JOINED = re.compile(f"{_LETTER}|[\u0900-\u109f\u1780-\u17ff]")  # also Indic, Thai and Khmer


def left_to_right(text: str) -> str:
    """Such a name would otherwise pull the signs, numbers and names beside it into its order."""
    return _RIGHT_TO_LEFT.sub(rf"{KEEP_DIRECTION}\g<0>{KEEP_DIRECTION}", text)


@cache
def font_with(letters: frozenset[str]) -> str | None:
    """The installed file that has the most of them, a plain sans-serif one if there is a choice."""
    from matplotlib.font_manager import findSystemFonts

    def plainness(path: str) -> tuple[bool, bool, str]:
        is_styled = bool(re.search("(?i)bold|ital|obliq|mono|light|thin|cond|black|lastres", path))
        return is_styled, "sans" not in path.lower(), path

    best, most = None, 0
    for path in sorted(findSystemFonts(), key=plainness):
        if (count := len(letters - lacking(path, letters))) > most:
            best, most = path, count
        if most == len(letters):
            break
    return best


def fonts_for(text: str) -> tuple[list[str], bool]:
    """Installed fonts for the letters that ours lacks, and whether they have them all."""
    letters = lacking(OWN_FONT, frozenset(c for c in text if c > "~" and c.isprintable()))
    paths = []
    while letters and (path := font_with(letters)):
        letters = lacking(path, letters)
        paths.append(path)
    return paths, not letters


def lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return letters
    is_usable = font.scalable and "LastResort" not in font.family_name.replace(" ", "")
    return frozenset(c for c in letters if not (is_usable and font.get_char_index(ord(c))))
