"""Loads the templates, in which every sentence is a macro."""

import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.resources import files
from math import isfinite
from pathlib import Path
from typing import Any

from jinja2 import (
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    Undefined,
    UndefinedError,
    nodes,
)
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from ...core.errors import InputError, nearest, quoted, shortened
from ...core.findings import Finding
from ...core.shells import typed_option
from ...version import VERSION
from ..document import Text, plain
from . import digits
from .grammar import SELF_EXPLAINING, singular

BUILT_IN = Path(str(files("regreport_templates")))
WORDING = ("labels", "findings", "trust", "answer", "questions", "sections", "commands")
UPGRADE = "Copy the built-in macro that words that sentence, and change it again."


def series(items: Iterable[Any], most: int = 6, last: str = "and") -> Markup:
    """Joins the items as in "a, b and c"."""
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    start = [Markup(", ").join(items[:-1])] if len(items) > 1 else []
    return Markup(f" {last} ").join(start + items[-1:])


def _code(text: object) -> Markup:
    """A short piece, such as an option, is never broken across lines."""
    tag = '<code class="short">{}</code>' if len(str(text)) <= 40 else "<code>{}</code>"
    return Markup(tag).format(text)


def _on_one_line(value: Any) -> Any:
    """A blank line parts a macro's paragraphs, so no value may bring its own."""
    return type(value)(value.replace("\n", " ")) if type(value) in (str, Markup) else value


class Words:
    """A file in `folder` replaces the built-in page or style, or those macros that it defines."""

    def __init__(self, folder: str | None) -> None:
        self.folders = [Path(folder), BUILT_IN] if folder else [BUILT_IN]
        self.pages = _environment(self.folders)
        self.macros: dict[str, Any] = {}
        self.labels: dict[str, str] = {}
        for place in reversed(self.folders):
            environment = _environment([place], finalize=_on_one_line)
            environment.macros = self.macros
            environment.globals.update(self.macros)  # so that an override can call the others
            environment.globals.update(label=self.label, say=self.say, typed_option=typed_option)
            for name in (f"{stem}.j2" for stem in WORDING if (place / f"{stem}.j2").exists()):
                if place != BUILT_IN:
                    self._refuse_misfits(environment, place / name)
                exported = vars(self.guarded(lambda: environment.get_template(name).module))  # noqa: B023
                self.labels |= exported.get("labels", {})
                self.macros |= {k: one for k, one in exported.items() if isinstance(one, Macro)}

    def _refuse_misfits(self, environment: "_Sandbox", path: Path) -> None:
        """Refuses a macro that nothing would call, or that needs a value that it is not given."""
        tree = self.guarded(lambda: environment.parse(path.read_text(encoding="utf-8")))
        called = {getattr(call.node, "name", "") for call in tree.find_all(nodes.Call)}
        for macro in tree.find_all(nodes.Macro):
            where = f"In {path.name} of --templates, the macro {quoted(macro.name)}"
            if not (built_in := self.macros.get(macro.name)) and macro.name not in called:
                raise InputError(f"{where} overrides nothing. {UPGRADE}")
            given = (*built_in.arguments, "v") if built_in else [one.name for one in macro.args]
            misfits = [one.name for one in macro.args if one.name not in given]
            for use in macro.find_all(nodes.Getattr):
                owner = getattr(use.node, "name", "")
                if owner in ("v", "s", "claim") and use.attr not in _offered():
                    misfits.append(f"{owner}.{use.attr}")
            if misfits:
                raise InputError(
                    f"{where} needs {quoted(misfits[0])}, which it is not given. {UPGRADE}"
                )

    def guarded(self, render: Any, macro: str = "") -> Any:
        try:
            return render()
        except Exception as error:  # a template can divide by zero, or call itself
            if len(self.folders) == 1 or isinstance(error, InputError):
                raise
            where = f" (line {error.lineno})" if hasattr(error, "lineno") else ""
            where += f" in or under the macro {quoted(macro)}" if macro else ""
            raise InputError(f"A file in --templates has an error{where}: {error}") from None

    def label(self, key: str) -> str:
        return self.labels[key]

    def paragraphs(self, macro_name: str, /, **facts: Any) -> list[Markup]:
        macro = self.macros[self.macros[macro_name].name]  # the name may be an alias
        text = self.guarded(lambda: _called(macro, facts), macro_name)
        parts = (
            " ".join(filter(None, part.replace("\n", " ").split(" ")))
            for part in str(text).split("\n\n")
        )
        return [Markup(part) for part in parts if part]

    def say(self, macro_name: str, /, **facts: Any) -> Markup:
        return Markup(" ").join(self.paragraphs(macro_name, **facts))

    def span(self, lower: str, upper: str) -> Markup:
        return digits.carrying(self.say("span", lower=lower, upper=upper), lower, upper)

    def finding(self, finding: Finding) -> Markup:
        return self.say(finding.key, severity=finding.severity, **vars(finding))

    def finding_as_json(self, finding: Finding) -> dict[str, str]:
        return {
            "key": finding.key,
            "severity": finding.severity,
            "text": as_json(self.finding(finding)),
        }


def as_json(text: Text) -> str:
    return plain(text).replace("\u00a0", " ")


@cache
def _offered() -> set[str]:
    """What macros can ask of the values that they are given: all that the built-in ones do."""
    texts = ((BUILT_IN / f"{stem}.j2").read_text(encoding="utf-8") for stem in WORDING)
    return {name for text in texts for name in re.findall(r"\w\.(\w+)", text)}


def _called(macro: Macro, facts: Mapping[str, Any]) -> str:
    """A macro is given those of the facts that it names."""
    return macro(**{name: facts[name] for name in macro.arguments if name in facts})


class _Sandbox(SandboxedEnvironment):
    """A sandbox in which one macro's call of another reaches the user's override."""

    macros: Mapping[str, Any] = {}

    def call(self, context: Any, callee: Any, /, *values: Any, **facts: Any) -> Any:
        if isinstance(callee, Macro) and self.macros.get(callee.name, callee) is not callee:
            by_position = dict(zip(callee.arguments, values, strict=False))
            try:
                return _called(self.macros[callee.name], by_position | facts)
            except UndefinedError as error:
                where = f"In --templates, the macro {quoted(callee.name)}"
                raise InputError(f"{where} does not fit: {error}. {UPGRADE}") from None
        return super().call(context, callee, *values, **facts)


class _Compiled(FileSystemBytecodeCache):
    """A cache in the user's temporary folder. A report is made without it too."""

    def dump_bytecode(self, bucket: Any) -> None:
        with suppress(OSError):  # packed for its checksum, which shows any damage
            Path(self._get_cache_filename(bucket)).write_bytes(
                zlib.compress(bucket.bytecode_to_string(), 1)
            )

    def load_bytecode(self, bucket: Any) -> None:
        with suppress(OSError, zlib.error):
            bucket.bytecode_from_string(
                zlib.decompress(Path(self._get_cache_filename(bucket)).read_bytes())
            )


def _environment(folders: list[Path], **settings: Any) -> _Sandbox:
    environment = _Sandbox(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **settings,
    )
    if folders == [BUILT_IN]:
        with suppress(OSError, RuntimeError):
            pattern = f"regreport-{VERSION}-{'-'.join(settings)}-%s"
            environment.bytecode_cache = _Compiled(pattern=pattern)
    environment.filters.update(
        series=series,
        code=_code,
        quote=lambda text: f"“{shortened(str(text))}”",
        significant=digits.significant,
        trimmed=digits.trimmed,
        beside=digits.beside,
        percent=digits.percent,
        chance=digits.chance,
        level=digits.level,
        count=digits.count,
        p=digits.p_equals,
        in_money=digits.in_money,
        singular=singular,
        upper_first=lambda text: text[:1].upper() + text[1:],
    )
    environment.tests["known"] = lambda value: not isinstance(value, Undefined) and isfinite(value)
    environment.tests["self_explaining"] = SELF_EXPLAINING.fullmatch
    return environment


@cache
def _built_in_words() -> Words:
    return Words(None)


def load_words(folder: str | None) -> Words:
    if folder is None:
        return _built_in_words()
    if not Path(folder).is_dir():
        raise InputError(f"--templates {quoted(folder, 200)} is not a folder.")
    known = [path.name for pattern in ("*.j2", "*.css") for path in BUILT_IN.glob(pattern)]
    paths = list(Path(folder).iterdir())
    is_unused = not any(path.name in known for path in paths)
    for path in paths:
        if (is_unused or path.suffix in (".j2", ".css")) and path.name not in known:
            raise InputError(f"{quoted(path.name)} overrides nothing. {nearest(path.name, known)}")
    return Words(folder)
