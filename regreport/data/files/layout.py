"""Separates the data from what people put around it: units, rules, comments, further headers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from ...core.column import tidy
from ...core.errors import InputError, quoted
from ...core.findings import Finding, RowsSkipped
from ..cells.distinct import matches, worded
from ..cells.missing_marks import is_missing_number
from ..header import Line, looks_numeric
from ..row_numbers import skip_if_no_data, skip_option, skip_way
from ..table import CellTable, Source, SuspectRows
from ..totals import SUM

SAMPLE_ROWS, MOST_ODD_ROWS = 50, 5000
SAMPLE_CELLS = 50_000  # a very wide file is judged on fewer rows
MOST_TRANSPOSED = 20_000
LONGEST_UNIT = 20  # letters; a longer cell is text
KINDS = ("data", "blank", "rule", "comment", "header", "units")
DATA, BLANK, RULE, COMMENT, HEADER, UNITS = range(len(KINDS))
_SURVEY_HEADER = re.compile(r"""\{["']ImportId["'].*|Open-Ended Response""")
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle|출처|자료|주)\s*(:|$)|[*†]+(\s|(\S+\s){3})")


def tabulate(
    header: Line,
    columns: list[pa.Array],
    above: Sequence[Line],
    source: Source,
    how: Finding,
    faults: Mapping[int, str],
    has_header: bool,
) -> CellTable:
    """`faults` says what is wrong with the rows at some places."""
    pairs = zip((" ".join(name.split()) for name in header), columns, strict=True)
    named = [(name, column) for name, column in pairs if name or matches(column, r"\S").any()]
    names, columns = [name for name, _ in named], [column for _, column in named]
    filled = _filled_cells(columns) if columns else np.zeros(0)
    filled[list(faults)] = 2
    # With one column, an empty row is a missing value, unless it merely ends the file.
    is_blank = (filled == 0) & ((len(columns) > 1) | (filled[::-1].cumsum()[::-1] == 0))
    if is_blank.all():
        raise InputError("The file has no rows of data under a header.")
    kinds = np.where(is_blank, BLANK, DATA)
    some = np.flatnonzero(filled)[: np.clip(SAMPLE_CELLS // len(columns), 10, SAMPLE_ROWS)]
    is_numeric = [_is_numeric(column.take(some)) for column in columns]
    headers = _mark_decorations(kinds, names, columns, is_numeric, filled, source.separator)
    units = _mark_top_rows(kinds, names, columns, is_numeric) if has_header else {}
    _mark_notes(kinds, columns, filled)
    if not len(places := np.flatnonzero(kinds == DATA)):
        raise InputError("The file has no rows of data under a header.")
    kinds[np.flatnonzero(~is_blank)[-1] + 1 :] = DATA  # blank lines at the end are no finding
    gone = np.flatnonzero(kinds != DATA)
    counts = {
        "title": sum(any(map(str.strip, row)) for row in above),
        **Counter(KINDS[k] for k in kinds[gone]),
    }
    findings = [RowsSkipped(what=kind, count=n) for kind, n in counts.items() if n]
    suspects = [
        *_further_tables(columns, places, headers, filled),
        *_lone_first_row(columns, places),
    ]
    numbers = np.arange(1, len(places) + 1)
    table = CellTable(
        tuple(names),
        tuple(columns),
        replace(source, has_wrapped_names=any(re.search(r"\s\s|[^\S ]", x) for x in header)),
        places,
        numbers,
        (how, *findings),
        tuple(suspects),
        tuple(gone.tolist()),
        units=units,
    )
    if not len(rows := numbers[np.isin(places, list(faults))]):
        return table
    fault, skip = faults[places[rows[0] - 1]], skip_if_no_data(table, rows)
    way_out = f", or give {skip}" if skip and "quotation mark" not in fault else ""
    suspects.append(
        SuspectRows(rows, f"Row {rows[0]} {fault}{way_out}.", [skip_way(rows)] if way_out else [])
    )
    return replace(table, suspects=tuple(suspects))


def transposed(header: Line, columns: list[pa.Array]) -> tuple[Line, list[pa.Array]]:
    """The header becomes the first column, and the first column the header."""
    if len(columns[0]) > MOST_TRANSPOSED:
        raise InputError(f"--transpose takes at most {MOST_TRANSPOSED:,} rows of variables.")
    lines = [header, *zip(*(column.to_pylist() for column in columns), strict=True)]
    return [line[0] or "" for line in lines], [pa.array(line[1:], pa.string()) for line in lines]


def _filled_cells(columns: list[pa.Array]) -> Array:
    """For each row: 0, 1, or 2 for any more."""
    counts = np.zeros(len(columns[0]), int)
    for column in columns:
        rows = np.flatnonzero(counts < 2)
        cells = pc.utf8_trim_whitespace(column if len(rows) == len(counts) else column.take(rows))
        counts[rows] += np.asarray(pc.binary_length(cells).fill_null(0)) > 0
    return counts


def _cells(columns: list[pa.Array], place: int) -> Line:
    return [tidy(column[int(place)].as_py() or "") for column in columns]


def _is_numeric(cells: pa.Array) -> bool:
    filled = [cell for cell in cells.to_pylist() if cell and not is_missing_number(cell)]
    return sum(map(looks_numeric, filled)) > len(filled) / 2


def _is_word(cell: str) -> bool:
    return not (is_missing_number(cell) or looks_numeric(cell))


def _are_headings(cells: Line, is_apart: bool) -> bool:
    """Of the cells in numeric columns. Under a gap, one word or a run of years is enough."""
    if is_apart and len(cells) > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells):
        return bool((np.abs(np.diff(list(map(int, cells)))) == 1).all())
    return all(map(_is_word, cells)) and len({*cells}) == len(cells) >= (1 if is_apart else 2)


def _mark_decorations(
    kinds: Array,
    names: Line,
    columns: list[pa.Array],
    is_numeric: list[bool],
    filled: Array,
    separator: str,
) -> list[int]:
    """Rules, comments, and the header again where files were joined. Returns other headers."""
    index = next((i for i, name in enumerate(names) if name and is_numeric[i]), len(names) - 1)
    name = r"\s*".join(map(re.escape, names[index].split()))
    word = r"|^\s*[^\d\s#.(+\p{Sc}−-]" if is_numeric[index] else ""
    is_apart = np.r_[False, filled[:-1] < 2] & (filled > 1)
    suspects = worded(columns[0], r"^\s*([-=_:+|*`]{3}|#)")
    suspects |= worded(columns[index], rf"^\s*{name}\s*${word}")
    headers = []
    for place in np.union1d(*(np.flatnonzero(x)[:MOST_ODD_ROWS] for x in (suspects, is_apart))):
        cells, following = _cells(columns, place), slice(place + 1, place + 2)
        has_figures = separator != " " and any(map(looks_numeric, cells[1:]))
        is_repeat = cells == list(map(tidy, names))
        if all(re.fullmatch(r"[-=_:+|*`]{3,}", cell) for cell in cells if cell):
            kinds[place], is_apart[following] = RULE, is_apart[place]
        elif re.match(r"#(\s|$)", cells[0]) and not has_figures:
            kinds[place], is_apart[following] = COMMENT, len(names) > 1
        elif is_repeat and not is_apart[place]:
            kinds[place] = HEADER
        elif is_repeat or _are_headings(list(compress(cells, is_numeric)), is_apart[place]):
            headers.append(int(place))
    return headers


def _mark_top_rows(
    kinds: Array, names: Line, columns: list[pa.Array], is_numeric: list[bool]
) -> dict[str, str]:
    """The further headers of survey tools and loggers, and a row of units, which is returned."""
    places = np.flatnonzero(kinds[:1000] == DATA)[:SAMPLE_ROWS]
    first, second = (_cells(columns, place) for place in [*places, 0, 0][:2])
    if len(places) < 3:
        return {}
    for count, cells in ((2, second), (1, first)):
        if any(map(_SURVEY_HEADER.fullmatch, cells)):
            kinds[places[:count]] = HEADER
            return {}
    if len(first) > 1 and all(re.fullmatch(r"\d+[snd]", c) for c in first) and any(is_numeric):
        kinds[places[0]] = HEADER  # a database's widths of fields
        return {}
    units: dict[str, str] = {}
    has_text = False
    for name, column, numeric, cell in zip(names, columns, is_numeric, first, strict=True):
        if is_missing_number(cell):
            continue
        is_data = cell in column.take(places[1:]).to_pylist() or re.search(r"(^|\s)\d", cell)
        if is_data or not _is_word(cell) or len(cell) > LONGEST_UNIT:
            return {}
        units |= {name: cell.strip("()[]")} if numeric else {}
        has_text |= not numeric and cell[0] not in "(["
    # Beside a name, words in place of the numbers are a row with stray cells.
    if not units or (has_text and len({*units.values()}) < 2):
        return {}
    kinds[places[0]] = UNITS
    sampling = [cell for cell, numeric in zip(second, is_numeric, strict=True) if numeric]
    if len(sampling) > 1 and all(re.fullmatch("Smp|Avg|Tot|Min|Max|Std|WVc", c) for c in sampling):
        kinds[places[1]] = HEADER  # a logger's second line
    return units


def _mark_notes(kinds: Array, columns: list[pa.Array], filled: Array) -> None:
    """The lines at the bottom, from the first that cannot be the name of a row."""
    places = np.flatnonzero(kinds == DATA)
    if len(columns) < 2 or not len(places):
        return
    names = columns[0].take(places[:SAMPLE_ROWS]).fill_null("")
    holds_no_names = matches(names, r"^\W*\d[\d\W]*$|^$").mean() > 0.5
    for place in places[:-MOST_ODD_ROWS:-1]:
        first, *others = _cells(columns, place)
        if any(map(looks_numeric, others)) or (filled[place] > 1 and not _NOTE.match(first)):
            if re.match(SUM, first) and filled[place + 1 :].max(initial=0) < 2:
                kinds[places[places > place]] = COMMENT  # words under a total
            break
        if _NOTE.match(first) or (holds_no_names and re.search(r"[^\W\d]\S* \S*[^\W\d]", first)):
            kinds[places[places >= place]] = COMMENT


def _further_tables(
    columns: list[pa.Array], places: Array, headers: list[int], filled: Array
) -> Iterator[SuspectRows]:
    if not len(rows := np.flatnonzero(np.isin(places, headers))):
        return
    has_figures = [any(map(looks_numeric, _cells(columns, place))) for place in places[:10]]
    if (top := rows[rows < np.argmax(has_figures)].max(initial=0) + 1) > 1:
        message = f"Rows 1 to {top} look like further headers. Give --skip 1-{top} to drop them."
        yield SuspectRows(np.arange(top) + 1, message, [{"skip": [f"1-{top}"]}])
    if len(rows := rows[rows >= top]):
        rows = np.union1d(rows, rows[filled[places[rows - 1]] == 1] - 1) + 1  # with their titles
        text = next(filter(None, _cells(columns, places[rows[0] - 1])))
        yield SuspectRows(
            rows,
            f"A second table starts at row {rows[0]} ({quoted(text)}). Give --skip {rows[0]}- to "
            f"leave it out, or {skip_option(rows)} if its rows belong with those above.",
            [{"skip": [f"{rows[0]}-"]}, skip_way(rows)],
        )


def _lone_first_row(columns: list[pa.Array], places: Array) -> Iterator[SuspectRows]:
    """Among answers that keep repeating, a first row of words that never come again."""
    cells = _cells(columns, places[0])
    if len(places) < 30 or any(map(looks_numeric, cells)):
        return
    below = [column.take(places[1:2000]) for column in columns]
    repeating = [
        (c, b) for c, b in zip(cells, below, strict=True) if c and len(b.unique()) <= len(b) / 5
    ]
    if len(repeating) > 1 and not any(
        c in map(tidy, b.unique().drop_null().to_pylist()) for c, b in repeating
    ):
        yield SuspectRows(
            np.ones(1),
            f"Row 1 holds words such as {quoted(repeating[0][0])} that no other row has, so it "
            "looks like a second header. Give --skip 1, or move it down if it is data.",
            [{"skip": ["1"]}],
        )
