"""R code that reproduces a model's estimates and classical intervals."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ..document import plain
from ..formula import summaries
from ..formula.nodes import Node, backticked
from ..model.design import Design
from ..options import Options
from ..wording import Words

MOST_LEVELS = 20
_RESERVED = (
    "if",
    "else",
    "repeat",
    "while",
    "function",
    "for",
    "next",
    "break",
    "in",
    "NULL",
    "Inf",
    "NaN",
)
_READERS = {"parquet": "arrow::read_parquet", "stata": "haven::read_dta", "spss": "haven::read_sav"}
_ENCODINGS = {"utf-8-sig": "UTF-8-BOM", "windows-1252": "CP1252"}


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _vector(values: list[str] | tuple[str, ...]) -> str:
    return f"c({', '.join(map(_text, values))})"


def _name(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace("`", "\\`")
    return f"`{escaped}`" if name in _RESERVED or escaped != name else backticked(name)


def _in_r(node: Node) -> Node:
    """The Python spellings, and the defaults that differ, as R needs them."""
    node = replace(node, parts=tuple(map(_in_r, node.parts)))
    if node.kind == "number" and node.text == "inf":
        return Node("constant", "Inf")
    if node.kind != "call":
        return node
    first = node.parts[0]
    factor = Node("call", "factor", (first,))
    if node.is_call("C") and node.parts[-1].is_call("Treatment"):
        return Node("call", "relevel", (factor, Node("text", node.parts[-1].parts[0].text)))
    if node.is_call("relevel"):
        return replace(node, parts=(factor, *node.parts[1:]))
    if node.is_call("power", "square"):
        bracketed = (Node("group", parts=(part,)) for part in (*node.parts, Node("number", "2")))
        return Node("call", "I", (Node("chain", parts=tuple(bracketed)[:2], tags=("^",)),))
    if node.is_call("center"):
        return Node("call", "scale", (first, Node("constant", "FALSE")), ("", "scale"))
    if node.is_call(*summaries.OF_ONE, "quantile") and "na.rm" not in node.tags:
        return replace(
            node, parts=(*node.parts, Node("constant", "TRUE")), tags=(*node.tags, "na.rm")
        )
    return replace(node, text={"C": "factor", "where": "ifelse"}.get(node.text, node.text))


def r_code(design: Design, options: Options, words: Words, group: str) -> str:
    formula, roles = design.formula, design.rows.roles
    lines = list(_reading(design, words))
    if group:
        lines.append(f"d <- d[d[[{_text(options.by or '')}]] %in% {_text(group)}, ]")
    lines += _conversions(design)
    right = [":".join(_in_r(node).show(_name) for node in term) for term in formula.terms]
    right += [f"offset({_in_r(node).show(_name)})" for node in formula.offsets]
    response = _in_r(formula.response).show(_name)
    if design.event:
        response = f"I({response} == {_text(design.event)})"
    model = f"{response} ~ {' + '.join(right) or '1'}{'' if formula.intercept else ' - 1'}"
    arguments = [model, "data = d", *["family = binomial"] * bool(design.event)]
    known = [
        f"!is.na({_name(roles[role])})"
        for role in ("cluster", "time")
        if roles.get(role) in design.rows.lost
    ]
    arguments += [f"weights = {_name(roles['weights'])}"] if "weights" in roles else []
    arguments += [f"subset = {' & '.join(known)}"] if known else []
    if any(node.is_call("bs", "ns") for variable in formula.variables for node in variable.walk()):
        lines.append("library(splines)")
    lines.append(f"fit <- {'glm' if design.event else 'lm'}({', '.join(arguments)})")
    lines.append(
        f"summary(fit); confint{'.default' if design.event else ''}(fit, level = {options.level})"
    )
    return "\n".join(lines)


def _facts(design: Design, key: str) -> list[dict]:
    return [dict(finding.facts) for finding in design.findings if finding.key == key]


def _reading(design: Design, words: Words) -> Iterator[str]:
    source = design.rows.source
    if any(facts["what"] != "title" for facts in _facts(design, "rows_skipped")):
        yield f"# {plain(words.say('r_clean_first'))}"
    marks = [mark for facts in _facts(design, "missing_marks") for mark in facts["marks"]]
    has_level_na = any("NA" in column.levels for column in design.columns.values())
    missing = _vector(list(dict.fromkeys(["", *["NA"] * (not has_level_na), *marks])))
    if source.kind == "frame":
        yield f"# {plain(words.say('r_frame'))}"
    elif source.kind == "workbook":
        sheet = _text(_facts(design, "read_as_sheet")[0]["sheet"])
        skipped = _facts(design, "read_as_sheet")[0]["skipped"]
        arguments = [_text(source.name), sheet, f"na = {missing}", f"skip = {skipped}"]
        yield f"d <- readxl::read_excel({', '.join(arguments)})"
    elif source.kind in _READERS:
        call = f"{_READERS[source.kind]}({_text(source.name)})"
        yield f"d <- {call}" if source.kind == "parquet" else f"d <- haven::as_factor({call})"
    else:
        (how,) = _facts(design, "read_as_text")
        encoding = _ENCODINGS.get(how["encoding"].lower(), how["encoding"].upper())
        arguments = [
            _text(source.name),
            "check.names = FALSE",
            "strip.white = TRUE",
            f"na.strings = {missing}",
        ]
        arguments += [f"sep = {_text(how['separator'].strip(' '))}"] * (how["separator"] != ",")
        arguments += [f"skip = {how['skipped']}"] * bool(how["skipped"])
        arguments += [f"fileEncoding = {_text(encoding)}"] * (encoding != "UTF-8")
        if converted := [facts["column"] for facts in _facts(design, "numbers_converted")]:
            as_text = ", ".join(f'{_name(name)} = "character"' for name in converted)
            arguments.append(f"colClasses = c({as_text})")
        yield f"d <- read.csv({', '.join(arguments)})"


def _conversions(design: Design) -> Iterator[str]:
    for facts in _facts(design, "numbers_converted"):
        column, mark = f"d${_name(facts['column'])}", "," if facts["comma"] else "."
        signed = f'sub("^[^0-9]*[(−-]", "-", {column})'
        yield f'{column} <- as.numeric(chartr(",", ".", gsub("[^0-9{mark}-]", "", {signed})))'
    for facts in _facts(design, "spelling_merged"):
        column = f"d${_name(facts['column'])}"
        yield f"{column}[{column} %in% {_text(facts['rare'])}] <- {_text(facts['into'])}"
    orders = {facts["column"]: facts["order"] for facts in _facts(design, "date_order")}
    for name, values in design.columns.items():
        column = f"d${_name(name)}"
        if values.kind == "date" and name in orders:
            layout = "%d/%m/%Y" if orders[name] == "day-first" else "%m/%d/%Y"
            yield f'{column} <- as.Date(gsub("[.-]", "/", {column}), "{layout}")'
        elif values.kind == "date":
            yield f'{column} <- as.numeric(as.POSIXct(sub("T", " ", {column}), tz = "UTC")) / 86400'
        elif values.kind == "factor" and not values.numbers:
            # R's own order of levels depends on the locale.
            levels = values.present_levels()
            if len(levels) <= MOST_LEVELS:
                yield f"{column} <- factor({column}, {_vector(levels)})"
            else:
                yield f"{column} <- relevel(factor({column}), {_text(levels[0])})"
