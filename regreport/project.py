"""A request for one run, and the project file that stores one."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .core.errors import InputError, nearest, quoted
from .core.options import ALL, at_home, fields_for, spec_of, spellings_of

FORMAT_VERSION = 1
ARGUMENTS = {
    "fit": ("data", "formula"),
    "select": ("data", "formula"),
    "bootstrap": ("data", "expression"),
    "simulate": ("scenario",),
}


@dataclass(frozen=True)
class Request:
    command: str
    arguments: list[str]
    outputs: list[str]
    options: Mapping[str, Any]
    page: Mapping[str, Any] = field(default_factory=dict)  # the choices that led to it in the app


def read_project(path: Path) -> Request:
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"Save the project file {quoted(path.name)} as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{quoted(path.name)} is not valid TOML: {error}. Text needs straight quotation "
            "marks, and a path needs forward slashes."
        ) from None
    if (version := keys.pop("version", FORMAT_VERSION)) not in (
        FORMAT_VERSION,
        f"{FORMAT_VERSION}",
    ):
        raise InputError(
            f"The project has format version {version!r}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade regreport."
        )
    implied = "bootstrap" if "expression" in keys else "simulate" if "scenario" in keys else "fit"
    command = str(keys.pop("command", implied))
    if command not in ALL:
        raise InputError(f"There is no command {quoted(command)}. {nearest(command, ALL)}")
    page = keys.pop("page") if isinstance(keys.get("page"), dict) else {}
    scenarios = {"predict": keys.pop("predict")} if isinstance(keys.get("predict"), dict) else {}
    _refuse_unknown_keys(keys, command)
    outputs = keys.pop("output", [])
    outputs = outputs if isinstance(outputs, list) else [outputs]
    paths = ["data", *(entry.name for entry in fields_for(command) if spec_of(entry).is_path)]
    keys |= {key: _beside(path, key, keys[key]) for key in paths if key in keys}
    for key in ARGUMENTS[command]:
        if not isinstance(keys.get(key), str):
            raise InputError(f'The project needs a line {key} = "...", above any [table].')
    arguments = [keys.pop(key) for key in ARGUMENTS[command]]
    outputs = [_beside(path, "output", one) for one in outputs]
    return Request(command, arguments, outputs, keys | scenarios, page)


def project_text(request: Request) -> str:
    """The project file that `read_project` reads as this request, if its paths are bare names."""
    import tomli_w

    keys = {
        "version": FORMAT_VERSION,
        **dict(zip(ARGUMENTS[request.command], request.arguments, strict=True)),
    }
    keys |= {"output": request.outputs, **request.options, "page": request.page}
    return tomli_w.dumps(keys)


def _refuse_unknown_keys(keys: Mapping[str, Any], command: str) -> None:
    known = [*ARGUMENTS[command], "output", "version", "command"]
    known += [name for entry in fields_for(command) for name in spellings_of(entry)]
    for key in keys:
        if key.replace("_", "-") not in known:
            raise InputError(
                f"{quoted(key)} is not a key of a {command} project. {nearest(key, known)}"
            )
    # In TOML, a key that is typed at the end of the file belongs to the last table.
    for table, pairs in keys.items():
        for key, value in pairs.items() if isinstance(pairs, dict) else ():
            if key in known and not isinstance(value, str):
                raise InputError(f"Move the line {key} = ... above [{table}].")


def _beside(project: Path, key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"The project's {key} must be a path in quotation marks.")
    return value if value == "-" else str(project.parent / at_home(value))
