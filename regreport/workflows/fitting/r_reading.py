"""R code that reads the data as regreport did, or says that it cannot."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd

from ...core.column import SECONDS_PER_DAY, Column, number_text
from ...data.cells.numbers import MARKS
from ...data.row_numbers import runs_of
from ...data.table import Reading
from ...design.design import Design
from ...formula.functions import CATEGORICAL
from ...formula.nodes import Shifted, backticked

MOST_LEVELS = 20
MOST_RUNS = 40  # of rows to leave out, or of spellings to change
_RESERVED = {
    "if", "else", "repeat", "while", "function", "for", "next", "break", "in", "NULL", "Inf", "NaN",
}  # fmt: skip
_READERS = {
    "parquet": "arrow::read_parquet",
    "stata": "haven::read_dta",
    "spss": "haven::read_sav",
    "sas": "haven::read_sas",
    "xport": "haven::read_xpt",
}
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
_SQUEEZED = 'trimws(gsub("[[:space:]\\u00a0]+", " ", {}))'
_CLOCKS = ("", "T%H:%M:%SZ", " %H:%M:%S", "T%H:%M:%S", " %H:%M", "%H%M%S", "%H%M", "%H")


def r_text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def r_name(name: str) -> str:
    if isinstance(name, Shifted):
        return name.call.show(r_name)
    escaped = name.replace("\\", "\\\\").replace("`", "\\`")
    return f"`{escaped}`" if name in _RESERVED or escaped != name else backticked(name)


def r_vector(values: Iterable[str]) -> str:
    return f"c({', '.join(map(r_text, values))})"


def _runs(design: Design) -> list[tuple[int, int]]:
    gone = np.array(sorted(design.rows.record.gone), int) + 1
    return runs_of(gone) if len(gone) else []


def needs_tidying(design: Design) -> bool:
    """Whether regreport did something to the file that the R code does not."""
    formula, record, source = design.formula, design.rows.record, design.rows.source
    computed = [*(() if design.event else [formula.response]), *formula.offsets]
    computed += [v for v in formula.variables if v.kind != "name" and not v.is_call(*CATEGORICAL)]
    computed += [record.condition] if record.condition else []
    readings = record.readings.values()
    has_dates = any(reading.column.kind == "date" for reading in readings)
    return bool(
        len(_runs(design)) > MOST_RUNS
        or not source.is_regular
        or (
            source.kind == "workbook"
            and ((record.gone and has_dates) or any(r.duration for r in readings))
        )
        or (source.member and source.kind != "text")
        or any(len(_beyond_spaces(one)) + len(one.merged) > MOST_RUNS for one in readings)
        or (record.periods and _learns_within_a_lag(design))
        or any(reading.has_zero_dashes or reading.has_magnitudes for reading in readings)
        or any(r.date_examples and _date_layout(r.date_examples) is None for r in readings)
        or any(
            _is_labelled(one.column)
            for name, one in record.readings.items()
            if any(name in node.names for node in computed)
        )
    )


def _beyond_spaces(reading: Reading) -> dict[str, str]:
    """The levels that are still spelled otherwise once their spaces are in order."""
    squeezed = {
        re.sub(r"[ \t-\r\xa0]+", " ", text).strip(" "): level
        for text, level in reading.respelled.items()
    }
    return {text: level for text, level in squeezed.items() if text != level}


def _learns_within_a_lag(design: Design) -> bool:
    """R would take a constant such as a mean from the earlier periods too."""
    shifted = (name.source for name in design.columns if isinstance(name, Shifted))
    return any(node in design.learned for source in shifted for node in source.walk())


def reading(design: Design, has_header: bool) -> str:
    source, record = design.rows.source, design.rows.record
    marks = [mark for one in record.readings.values() for mark in one.marks]
    has_level_na = any("NA" in column.levels for column in design.columns.values())
    missing = r_vector(dict.fromkeys(["", *([] if has_level_na else ["NA"]), *marks]))
    arguments = [r_text(source.name)]
    if source.kind == "workbook":
        arguments += [r_text(source.sheet), f"na = {missing}", f"skip = {source.lines_above}"]
        if not has_header:
            arguments.append('col_names = FALSE, .name_repair = ~ paste0("V", seq_along(.))')
        return f"d <- readxl::read_excel({', '.join(arguments)})"
    if source.kind in _READERS:
        call = f"{_READERS[source.kind]}({arguments[0]})"
        return f"d <- {call}" if source.kind == "parquet" else f"d <- haven::zap_labels({call})"
    if source.name.lower().endswith(".zip"):
        arguments = [f"unz({arguments[0]}, {r_text(source.member)})"]
    encoding = _ENCODINGS.get(source.encoding.lower(), source.encoding.upper())
    if not has_header:
        arguments.append("header = FALSE")
    arguments += ["check.names = FALSE", "strip.white = TRUE", f"na.strings = {missing}"]
    if source.separator != ",":
        arguments.append(f"sep = {r_text(source.separator.strip(' '))}")
    if source.lines_above:
        arguments.append(f"skip = {source.lines_above}")
    if record.gone:
        arguments.append("blank.lines.skip = FALSE, flush = TRUE")
    if encoding != "UTF-8":
        arguments.append(f"fileEncoding = {r_text(encoding)}")
    converted = [name for name, one in record.readings.items() if one.decimal]
    if converted and source.has_wrapped_names:  # the columns cannot be named yet
        arguments.append('colClasses = "character"')
    elif converted:
        as_text = ", ".join(f'{r_name(name)} = "character"' for name in converted)
        arguments.append(f"colClasses = c({as_text})")
    return f"d <- read.csv({', '.join(arguments)})"


def conversions(design: Design, condition: str) -> Iterator[str]:
    """Leaves out the same rows, and gives each column the same type."""
    record, is_typed = design.rows.record, design.rows.source.is_typed
    if design.rows.source.has_wrapped_names:
        yield f"names(d) <- {_SQUEEZED.format('names(d)')}"
    if 0 < len(runs := _runs(design)) <= MOST_RUNS:
        listed = ", ".join(
            f"{first}:{last}" if last > first else str(first) for first, last in runs
        )
        yield f"d <- d[-c({listed}), , drop = FALSE]"
    factors: list[str] = []
    for name, one in reversed(list(record.readings.items())):
        column, values = f"d${r_name(name)}", design.columns.get(name, one.column)
        if one.replaced:
            yield _replacing(column, one.replaced)
        if one.duration and one.is_written:
            parts = "function(p) sum(abs(as.numeric(rev(p))) * c(1, 60, 3600, 86400)[seq_along(p)])"
            sizes = f'sapply(strsplit({column}, ":| days?,? "), {parts})'
            yield f'{column} <- {one.duration:.15g} * (1 - 2 * grepl("^-", {column})) * {sizes}'
        elif one.duration:
            yield f'{column} <- {one.duration:.15g} * as.numeric({column}, units = "days")'
        elif one.decimal:
            signed = f'sub("^[^0-9]*[(−-]|^(.*[0-9])-$", "-\\\\1", {column})'
            kept = f"[^0-9{MARKS[one.decimal][0]}-]"
            yield f'{column} <- as.numeric(chartr(",", ".", gsub("{kept}", "", {signed})))'
        elif (
            values.kind == "number"
            and (one.replaced or not is_typed)
            and (one.replaced or record.gone or condition or design.rows.source.has_wrapped_names)
        ):
            yield f"{column} <- as.numeric({column})"
        codes = pd.to_numeric(pd.Series(one.marks), errors="coerce").dropna()
        if len(codes):
            yield f"{column}[{column} %in% c({', '.join(map(number_text, codes))})] <- NA"
        elif one.marks and is_typed:
            yield f"{column}[as.character({column}) %in% {r_vector(one.marks)}] <- NA"
        if one.respelled:
            yield f"{column} <- {_SQUEEZED.format(column)}"
        for rare, usual in [*_beyond_spaces(one).items(), *one.merged.items()][:MOST_RUNS]:
            yield f"{column}[{column} %in% {r_text(rare)}] <- {r_text(usual)}"
        if values.kind == "factor" and name in design.columns:
            factors += filter(None, [_typed(column, values, {})])
        elif values.kind != "factor":
            yield from filter(None, [_typed(column, values, one.date_examples)])
    if condition:
        yield f"d <- subset(d, {condition})"
    yield from factors


def _replacing(column: str, values: Mapping[str, str]) -> str:
    """All at once. R has made numbers of a column without words, and then 1.0 is 1."""
    numbers = pd.to_numeric(pd.Series(list(values)), errors="coerce")
    at = f"match(trimws({column}), {r_vector(values)})"
    if numbers.notna().all():
        as_numbers = f"suppressWarnings(as.numeric({column}))"
        at = f"match({as_numbers}, c({', '.join(map(number_text, numbers))}))"
    return f"at <- {at}; {column} <- ifelse(is.na(at), {column}, {r_vector(values.values())}[at])"


def _typed(column: str, values: Column, written: Mapping[str, float]) -> str | None:
    if values.kind == "date":
        layout = written and _date_layout(written)
        text = (
            f"as.character({column}), format = {r_text(layout)}" if layout else f"format({column})"
        )
        if layout and "%d" not in layout:  # R needs a day
            text = f"paste({column}, 1), format = {r_text(layout + ' %d')}"
        return f'{column} <- as.numeric(as.POSIXct({text}, tz = "UTC")) / 86400'
    if values.kind == "logical":
        return f"{column} <- as.logical({column})"
    if _is_labelled(values):
        codes = ", ".join(map(number_text, values.numbers))
        return f"{column} <- factor({column}, c({codes}), {r_vector(values.levels)})"
    if values.kind != "factor" or values.numbers:
        return None
    # R's own order of levels depends on the locale.
    if len(levels := values.present_levels()) <= MOST_LEVELS:
        return f"{column} <- factor({column}, {r_vector(levels)})"
    return f"{column} <- relevel(factor({column}), {r_text(levels[0])})"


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
