"""Commands and options as they are typed: in one form for every shell, wherever there is one."""

import os
import re
import shlex
from collections.abc import Callable, Sequence

_BARE = re.compile(r"[\w./:=+-]+")
# Within double quotes, a POSIX shell or PowerShell still acts on these.
_ACTS = re.compile(r"""["“”„`]|\$(?![ ')])|!(?![= ])|\\(\\|$)""")
_NAME_OR_TEXT = re.compile(r"""`([^`']*)`|"([^"']*)"|`[^`]*`|"[^"]*"|'[^']*'""")


def portable(expression: str, as_name: str = "Q('{}')") -> str:
    """The same formula with single quotes alone, where shells act on backticks and double ones."""

    def respelled(found: re.Match[str]) -> str:
        name, text = found.groups()
        return as_name.format(name) if name else found[0] if text is None else f"'{text}'"

    return _NAME_OR_TEXT.sub(respelled, expression)


def _double_quoted(word: str) -> str:
    # A doubled quote keeps cmd.exe within the quotation, where & and | are text. Backslashes
    # count double only before a quote.
    inner = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{inner}"'


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


_LITERALLY: dict[str, Callable[[str], str]] = {
    "posix": shlex.quote,
    "powershell": _for_powershell,
    "cmd": _double_quoted,
}
SHELLS = tuple(_LITERALLY)
OWN_SHELL = "powershell" if os.name == "nt" else "posix"


def typed(words: Sequence[str], shell: str = OWN_SHELL) -> str:
    def quoted(word: str) -> str:
        if _BARE.fullmatch(word):
            return word
        return _LITERALLY[shell](word) if _ACTS.search(word) else _double_quoted(word)

    return " ".join(map(quoted, words))


def option_words(flag: str, value: str) -> list[str]:
    """A value that starts with a dash would be taken for another option."""
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def typed_option(flag: str, value: str) -> str:
    shown = "".join(letter if letter.isprintable() else "?" for letter in value[:200])
    return typed(option_words(flag, shown))


def where_option(condition: str) -> str:
    return typed_option("--where", portable(condition))
