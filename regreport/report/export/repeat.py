"""How to repeat a run: its command, seed, versions and the data's fingerprint."""

import platform
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...core.options import Options, cosmetic_options, fields_for, flag_of, spec_of
from ...core.shells import OWN_SHELL, SHELLS, option_words, portable, typed
from ...data.cells.durations import unit_named
from ...data.table import Source
from ...results.fit import Results
from ...version import VERSION
from ..document import Block, Code, Heading, Paragraph
from ..text.wording import Words


class _Variable(str):
    """Stands for a DataFrame in a printed call."""

    __repr__ = str.__str__


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("statsmodels", "numpy", "scipy")}
    return {"regreport": VERSION, "Python": platform.python_version(), **libraries}


def changed_options(
    command: str, options: Options, folders: bool = False, looks: bool = False
) -> dict[str, Any]:
    """The options that differ from their defaults and, unless `looks`, bear on the numbers."""
    changed, cosmetic = {}, [] if looks else cosmetic_options()
    for entry in fields_for(command):
        value = getattr(options, entry.name)
        if spec_of(entry).is_path and value is not None:
            is_file = isinstance(value, str)
            value = _Variable(entry.name) if not is_file else value if folders else Path(value).name
        if entry.name not in cosmetic and value != getattr(Options(), entry.name):
            changed[entry.name] = value[0] if entry.name == "cluster" and len(value) == 1 else value
    # The unit of a duration is no mere label.
    units = {name: unit for name, unit in options.units.items() if unit_named(unit)}
    return changed | ({"units": units} if units and not looks else {})


def command_line(
    command: str,
    subject: str,
    options: Options,
    source: Source | None,
    folders: bool = False,
    shell: str = OWN_SHELL,
    looks: bool = False,
) -> str:
    """The command for a run. Only the terminal, which no client sees, gets the `folders`."""
    changed = changed_options(command, options, folders, looks)
    source = source and (replace(source, name=source.path) if folders else source)
    has_frames = any(isinstance(value, _Variable) for value in changed.values())
    if source and (source.kind == "frame" or has_frames):
        data = "data" if source.kind == "frame" else repr(source.name)
        keywords = "".join(f", {name}={value!r}" for name, value in changed.items())
        return (
            f"regreport.{'analyze' if command == 'fit' else command}({data}, {subject!r}{keywords})"
        )
    words = ["regreport", command, *([source.name] if source else []), portable(subject)]
    for entry in (entry for entry in fields_for(command) if entry.name in changed):
        value = _portable(entry.name, changed[entry.name])
        if isinstance(value, dict):
            is_bare = not spec_of(entry).needs_name
            value = tuple(
                x if is_bare and x == name else f"{name}={x}" for name, x in value.items()
            )
        for item in value if isinstance(value, tuple) else [value]:
            flag = f"--{flag_of(entry)}"
            if isinstance(item, bool):
                words.append(flag)
            else:
                words += option_words(flag, str(item))
    return typed(words, shell)


def _portable(option: str, value: Any) -> Any:
    """The options that hold expressions. In a contrast, quoted text names a coefficient."""
    if option in ("beside", "contrast"):
        respelled = partial(portable, as_name="'{}'") if option == "contrast" else portable
        return {respelled(x) if name == x else name: respelled(x) for name, x in value.items()}
    return portable(value) if option == "where" else value


def repeat_blocks(
    words: Words, command: str, subject: str, options: Options, source: Source | None
) -> list[Block]:
    used = [f"{name} {number}" for name, number in versions().items()]
    sha = source.sha256 if source else ""
    posix, *others = (command_line(command, subject, options, source, shell=x) for x in SHELLS)
    blocks: list[Block] = [Heading(words.label("heading.repeat")), Code(posix)]
    for shell, line in zip(SHELLS[1:], others, strict=True):
        blocks += [Paragraph(words.say(f"in_{shell}"), "note"), Code(line)] if line != posix else []
    return [
        *blocks,
        Paragraph(words.say("provenance", seed=options.seed, versions=used, sha=sha), "note"),
    ]


def remedy_command(results: Results, folders: bool = False) -> str:
    if not results.remedy:
        return ""
    run = results.remedy.run
    return command_line("fit", run.formula.text, run.options, run.rows.source, folders)
