"""R code that reads the data as regreport did, or says that it cannot."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import pandas as pd

from ..column import SECONDS_PER_DAY, Column, number_text
from ..formula.functions import CATEGORICAL
from ..formula.nodes import backticked
from ..model.design import Design

MOST_LEVELS = 20
_RESERVED = {
    "if", "else", "repeat", "while", "function", "for", "next", "break", "in", "NULL", "Inf", "NaN",
}  # fmt: skip
_READERS = {"parquet": "arrow::read_parquet", "stata": "haven::read_dta", "spss": "haven::read_sav"}
_ENCODINGS = {"utf-8-sig": "UTF-8-BOM", "windows-1252": "CP1252"}
_DATE_FIELDS = (
    "Ymd",
    "dmY",
    "mdY",
    "dmy",
    "mdy",
    "ymd",
    "dbY",
    "dby",
    "Ybd",
    "Ym",
    "mY",
    "bY",
    "by",
)
_CLOCKS = ("", " %H:%M:%S", "T%H:%M:%S", " %H:%M", "%H%M%S", "%H%M", "%H")


def r_text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def r_name(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace("`", "\\`")
    return f"`{escaped}`" if name in _RESERVED or escaped != name else backticked(name)


def _vector(values: Iterable[str]) -> str:
    return f"c({', '.join(map(r_text, values))})"


def _facts(design: Design, key: str) -> list[Mapping[str, Any]]:
    return [finding.facts for finding in design.findings if finding.key == key]


def needs_tidying(design: Design) -> bool:
    """Whether regreport did something to the file that the R code does not."""
    has_extra_rows = any(facts["what"] != "title" for facts in _facts(design, "rows_skipped"))
    formula = design.formula
    computed = [*(() if design.event else [formula.response]), *formula.offsets]
    computed += [v for v in formula.variables if v.kind != "name" and not v.is_call(*CATEGORICAL)]
    return bool(
        has_extra_rows
        or _facts(design, "totals_skipped")
        or _facts(design, "dashes_as_zero")
        or any(_date_layout(cells) is None for cells in design.written_dates.values())
        or any(_is_labelled(design.columns[name]) for node in computed for name in node.names)
    )


def reading(design: Design) -> str:
    source = design.rows.source
    marks = [mark for facts in _facts(design, "missing_marks") for mark in facts["marks"]]
    has_level_na = any("NA" in column.levels for column in design.columns.values())
    missing = _vector(dict.fromkeys(["", *["NA"] * (not has_level_na), *marks]))
    arguments = [r_text(source.name)]
    if source.kind == "workbook":
        (how,) = _facts(design, "read_as_sheet")
        arguments += [r_text(how["sheet"]), f"na = {missing}", f"skip = {how['skipped']}"]
        return f"d <- readxl::read_excel({', '.join(arguments)})"
    if source.kind in _READERS:
        call = f"{_READERS[source.kind]}({arguments[0]})"
        return f"d <- {call}" if source.kind == "parquet" else f"d <- haven::zap_labels({call})"
    (how,) = _facts(design, "read_as_text")
    encoding = _ENCODINGS.get(how["encoding"].lower(), how["encoding"].upper())
    arguments += ["check.names = FALSE", "strip.white = TRUE", f"na.strings = {missing}"]
    arguments += [f"sep = {r_text(how['separator'].strip(' '))}"] * (how["separator"] != ",")
    arguments += [f"skip = {how['skipped']}"] * bool(how["skipped"])
    arguments += [f"fileEncoding = {r_text(encoding)}"] * (encoding != "UTF-8")
    if converted := [facts["column"] for facts in _facts(design, "numbers_converted")]:
        as_text = ", ".join(f'{r_name(name)} = "character"' for name in converted)
        arguments.append(f"colClasses = c({as_text})")
    return f"d <- read.csv({', '.join(arguments)})"


def conversions(design: Design) -> Iterator[str]:
    for facts in _facts(design, "numbers_converted"):
        column, mark = f"d${r_name(facts['column'])}", "," if facts["comma"] else "."
        signed = f'sub("^[^0-9]*[(−-]|^(.*[0-9])-$", "-\\\\1", {column})'
        yield f'{column} <- as.numeric(chartr(",", ".", gsub("[^0-9{mark}-]", "", {signed})))'
    for facts in _facts(design, "missing_marks"):
        column = f"d${r_name(facts['column'])}"
        codes = pd.to_numeric(pd.Series(facts["marks"]), errors="coerce").dropna()
        if len(codes):
            yield f"{column}[{column} %in% c({', '.join(map(number_text, codes))})] <- NA"
        elif design.rows.source.kind not in ("text", "workbook"):
            yield f"{column}[{column} %in% {_vector(facts['marks'])}] <- NA"
    for facts in _facts(design, "spelling_merged"):
        column = f"d${r_name(facts['column'])}"
        yield f"{column}[{column} %in% {r_text(facts['rare'])}] <- {r_text(facts['into'])}"
    for name, values in design.columns.items():
        column = f"d${r_name(name)}"
        if typed := _typed(column, values, design.written_dates.get(name, {})):
            yield f"{column} <- {typed}"


def _typed(column: str, values: Column, written: Mapping[str, float]) -> str | None:
    if values.kind == "date":
        layout = written and _date_layout(written)
        text = f"as.character({column}), format = {r_text(layout)}" if layout else column
        if layout and "%d" not in layout:  # R needs a day
            text = f"paste({column}, 1), format = {r_text(layout + ' %d')}"
        return f'as.numeric(as.POSIXct({text}, tz = "UTC")) / 86400'
    if values.kind == "logical":
        return f"as.logical({column})"
    if _is_labelled(values):
        codes = ", ".join(map(number_text, values.numbers))
        return f"factor({column}, c({codes}), {_vector(values.levels)})"
    if values.kind != "factor" or values.numbers:
        return None
    # R's own order of levels depends on the locale.
    if len(levels := values.present_levels()) <= MOST_LEVELS:
        return f"factor({column}, {_vector(levels)})"
    return f"relevel(factor({column}), {r_text(levels[0])})"


def _is_labelled(column: Column) -> bool:
    has_codes = column.kind == "factor" and bool(column.numbers)
    return has_codes and column.levels != tuple(map(number_text, column.numbers))


def _date_layout(written: Mapping[str, float]) -> str | None:
    """A strptime format that gives the days that regreport read from these cells."""
    days = pd.Series(written)
    start = datetime.datetime(1970, 1, 1)
    for clock, mark, fields in product(_CLOCKS, ("-", "/", ".", " ", ""), _DATE_FIELDS):
        layout = mark.join(f"%{field}" for field in fields) + clock
        try:
            read = [datetime.datetime.strptime(text, layout) - start for text in written]
        except ValueError:
            continue
        if (abs(days - [gap.total_seconds() / SECONDS_PER_DAY for gap in read]) < 1e-6).all():
            return layout
    return None
