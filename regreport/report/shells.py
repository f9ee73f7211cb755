"""A command as it is typed into a POSIX shell, and into Windows' cmd.exe."""

import re
import shlex
from collections.abc import Sequence

# Within double quotes, a POSIX shell still acts on these.
_EXPANDS = re.compile(r'["$`]|!(?![= ])|\\(\\|$)')


def for_posix(words: Sequence[str]) -> str:
    """In double quotes wherever it can be, as they work in cmd.exe too."""
    return " ".join(shlex.quote(word) if _EXPANDS.search(word) else _quoted(word) for word in words)


def for_cmd(words: Sequence[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if shlex.quote(word) == word:
        return word
    # A doubled quote keeps cmd.exe within the quotation, where & and | are text. Backslashes
    # count double only before a quote.
    inner = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{inner}"'
