"""Writes regreport/keywords.py from the options. Run this file after changing one.

Editors and type checkers read only what is written out.
"""

from dataclasses import fields
from pathlib import Path
from typing import Any

from regreport.core.options import ALL, Options, spec_of

TARGET = Path(__file__).parents[1] / "regreport" / "keywords.py"
HEAD = '''"""The public calls' keywords, for editors. tests/keywords.py generates this file."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Several = str | Sequence[str]
Pairs = Mapping[str, str] | Several  # a mapping, or "NAME=VALUE"
'''


def type_of(entry):
    spec = spec_of(entry)
    if spec.shape == "table":
        return "Pairs"
    if spec.shape == "list":
        return "Several" if spec.kind is str else "int | Sequence[int]"
    if spec.is_path:
        return "Any" if entry.type is Any else "str | os.PathLike[str]"
    if spec.choices:
        return "Literal[{}]".format(", ".join(f'"{choice}"' for choice in spec.choices))
    return "str | int" if entry.name == "sheet" else spec.kind.__name__


def class_name(commands):
    prefix = "" if len(commands) == 1 else "_"
    return prefix + "".join(command.title() for command in commands) + "Keywords"


def source():
    shared = sorted({spec_of(entry).commands for entry in fields(Options)} | {(c,) for c in ALL})
    text = HEAD
    for commands in sorted(shared, key=len, reverse=True):
        wider = [other for other in shared if {*commands} < {*other}]
        nearest = [one for one in wider if not any({*other} < {*one} for other in wider)]
        bases = ", ".join(map(class_name, nearest)) or "TypedDict"
        listed = [entry for entry in fields(Options) if spec_of(entry).commands == commands]
        body = "".join(f"    {entry.name}: {type_of(entry)}\n" for entry in listed) or "    pass\n"
        text += f"\n\nclass {class_name(commands)}({bases}, total=False):\n{body}"
    return text


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
