"""The page's fields, and the question and the options that they stand for.

Each field holds a list of texts, as in an HTML form.
"""

import re
from collections.abc import Mapping
from dataclasses import Field
from typing import Any

from ..core.errors import Way
from ..core.options import SECTIONS, Options, cosmetic_options, fields_for, pairs_of, spec_of
from ..results.overview import Overview
from ..workflows.question import Question, offered

Fields = Mapping[str, list[str]]
# A browser may name no file, folder or other machine. Its files come as uploads.
OPTIONS = {
    entry.name: entry
    for entry in fields_for("fit")
    if not spec_of(entry).is_path and entry.name != "scheduler"
}
# What each kind of question asks for, beside the outcome and the other columns.
KINDS = {
    "drivers": ("exposure", "in_percent"),
    "groups": ("subject", "is_randomised", "exposure", "in_percent"),
    "gap": ("subject", "exposure", "in_percent"),
    "policy": ("subject", "treated", "unit", "period", "start", "exposure", "in_percent"),
    "cases": ("exposure", "in_percent"),
    "forecast": ("period", "ahead", "in_percent"),
    "solve": ("subject",),
    "own": (),
}
DEFAULTS = {"q.kind": ["drivers"], "q.ahead": ["6"], "q.count": ["1"], "view": ["data"]}
_ROLES = {"outcome", "columns", "subject", "unit", "period", "exposure"}
_BY_COLUMN = ("labels", "units")  # each also has a field for every column, such as labels.age
_TEXT_STARTS = re.compile(rf"\n(?=(?:{'|'.join(SECTIONS)})=)")


def is_field(name: str) -> bool:
    prefix, dot, _ = name.partition(".")
    return prefix in ("q", "case", *_BY_COLUMN) if dot else name in (*OPTIONS, "formula", "view")


def is_question(name: str) -> bool:
    return name.startswith(("q.", "case."))


def is_cosmetic(name: str) -> bool:
    return name.partition(".")[0] in cosmetic_options()


def value_of(form: Fields, name: str) -> str:
    return next(iter(form.get(name) or DEFAULTS.get(name, [])), "")


def by_column(form: Fields, prefix: str) -> dict[str, list[str]]:
    return {n.removeprefix(f"{prefix}."): x for n, x in form.items() if n.startswith(f"{prefix}.")}


def kind_of(form: Fields) -> str:
    return kind if (kind := value_of(form, "q.kind")) in KINDS else "drivers"


def question_of(form: Fields, overview: Overview | None) -> Question:
    """A choice that this kind of question or this file does not offer takes no part."""
    kind, asked = kind_of(form), dict[str, Any]()
    for name in ("outcome", "columns", *KINDS[kind]):
        value: Any = value_of(form, f"q.{name}")
        if name in ("columns", "treated"):
            value = form.get(f"q.{name}", [])
        elif name in ("in_percent", "is_randomised"):
            value = bool(value)
        asked[name] = value
    for role in _ROLES & asked.keys():
        names = {*offered(kind, role, overview)} if overview else set()
        names -= {asked["outcome"]} if role != "outcome" else set()
        value = asked[role]
        asked[role] = (
            [one for one in value if one in names]
            if role == "columns"
            else value
            if value in names
            else ""
        )
    cases = by_column(form, "case")
    return Question(kind, categories=form.get("q.categories", []), cases=cases, **asked)


def options_of(form: Fields) -> dict[str, Any]:
    """The options that the user set. The library checks them."""
    options = {}
    for name, entry in OPTIONS.items():
        if texts := [text for text in form.get(name, ()) if text.strip()]:
            options[name] = _value(entry, texts)
    for name in _BY_COLUMN:
        if named := {c: "".join(x).strip() for c, x in by_column(form, name).items() if any(x)}:
            options[name] = options.get(name, {}) | named
    return options


def _value(entry: Field[Any], texts: list[str]) -> Any:
    spec, text = spec_of(entry), "\n".join(texts).strip()
    if spec.kind is bool:
        return not entry.default
    if spec.shape != "one":
        lines = _TEXT_STARTS.split(text) if entry.name == "text" else text.splitlines()
        lines = [line.strip() for line in lines if line.strip()]
        return lines if spec.shape == "list" else pairs_of(entry.name, lines, spec)
    try:
        return spec.kind(text)
    except ValueError:
        return text


def fields_of(options: Mapping[str, Any]) -> dict[str, list[str]]:
    """The fields that set these options, of those that a browser may set."""
    form = {}
    for name in OPTIONS.keys() & options.keys():
        value, spec = options[name], spec_of(OPTIONS[name])
        if spec.kind is bool:
            form[name] = ["on"] if value != getattr(Options, name) else []
        elif name in _BY_COLUMN:
            form |= {f"{name}.{key}": [text] for key, text in value.items()}
        elif spec.shape == "table":
            is_bare = not spec.needs_name
            form[name] = [
                key if is_bare and x in (key, "") else f"{key}={x}" for key, x in value.items()
            ]
        else:
            form[name] = list(map(str, value if isinstance(value, list | tuple) else [value]))
    return form


def taking(way: Way, form: Fields) -> dict[str, list[str]]:
    """The change that takes a way out. An option that repeats keeps its earlier values."""
    blank = {
        name: dict.fromkeys(x, "") if isinstance(x, dict) else "" if x is None else x
        for name, x in way.items()
    }
    return {
        name: texts if spec_of(OPTIONS[name]).shape == "one" else [*form.get(name, ()), *texts]
        for name, texts in fields_of(blank).items()
    }


def is_open(way: Way) -> bool:
    """Whether the user must give its value, which then ends the last text of its field."""
    return any(x is None or (isinstance(x, dict) and None in x.values()) for x in way.values())
