"""The one exception that users are meant to see, and helpers for wording it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

LONGEST_NAME = 200  # letters; thousands of them in a table take minutes to typeset
Way = Mapping[str, Any]


class InputError(ValueError):
    """The input was refused. The message names the cause and the fix.

    Each of its `ways` holds the options of one fix. A value of None is the user's to give.
    """

    def __init__(self, message: str, ways: Iterable[Way] = ()) -> None:
        super().__init__(message)
        self.ways = list(ways)


@contextmanager
def concerning(what: str) -> Iterator[None]:
    """Says which option a refusal is about. The main formula needs no such words."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {what}: {error}" if what else str(error), error.ways) from None


def quoted(text: object, limit: int = 60) -> str:
    shown = " ".join(str(text).split())
    shown = "".join(letter if letter.isprintable() else "?" for letter in shown)
    return f'"{shown}"' if len(shown) <= limit else f'"{shown[:limit]}…"'


def shortened(name: str) -> str:
    """A name or a level as a report prints it. The end stays, as long ones often differ there."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 21]}…{name[-20:]}"


def listed(names: Iterable[object], limit: int = 12) -> str:
    every = list(names)
    rest = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(map(quoted, every[:limit])) + rest


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else lists them."""
    by_key = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), by_key, n=1)
    if close:
        return f"Did you mean {quoted(by_key[close[0]])}?"
    return f"The choices are {listed(by_key.values(), 20)}."


def literal(level: str) -> str:
    """A level as it is typed within a formula. Single quotes survive every shell."""
    return f'"{level}"' if "'" in level else f"'{level}'"
