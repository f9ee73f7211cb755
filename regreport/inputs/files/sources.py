"""Opens a path, standard input or a DataFrame as a table."""

import errno
import hashlib
import os
import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ...errors import InputError, quoted
from ...options import Options, at_home
from ..table import Source, Table
from .delimited import read_delimited
from .labelled import read_labelled
from .typed import from_frame, read_parquet
from .workbook import read_workbook

KINDS = {
    ".xlsx": "workbook", ".xlsm": "workbook", ".xlsb": "workbook", ".xls": "workbook",
    ".ods": "workbook", ".parquet": "parquet", ".pq": "parquet", ".dta": "stata",
    ".sav": "spss", ".zsav": "spss",
}  # fmt: skip
UNREAD = dict.fromkeys((".gz", ".zip", ".bz2", ".xz", ".7z"), "Unpack it first.") | dict.fromkeys(
    (".rds", ".rdata", ".rda", ".sas7bdat", ".json", ".numbers"), "Save it as CSV or Parquet."
)


def open_table(data: Any, options: Options, wanted: Collection[str]) -> tuple[Table, Source]:
    """`wanted` holds the names that the user typed, which help to find the header."""
    if isinstance(data, pd.DataFrame):
        return from_frame(data, wanted), Source("frame")
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"The data must be a path or a DataFrame, not {type(data).__name__}.")
    path = at_home(data)
    if path.suffix.lower() in UNREAD:
        raise InputError(f"{quoted(path.name)} cannot be read. {UNREAD[path.suffix.lower()]}")
    content = _content(path)
    kind = KINDS.get(path.suffix.lower(), "text")
    if options.sheet and kind != "workbook":
        raise InputError(f"--sheet applies to workbooks, and {quoted(path.name)} is not one.")
    with ThreadPoolExecutor(1) as aside:
        digest = aside.submit(hashlib.sha256, content)
        if kind == "text":
            table = read_delimited(content, options, wanted)
        elif kind == "workbook":
            table = read_workbook(content, options, wanted)
        elif kind == "parquet":
            table = read_parquet(content, wanted)
        else:
            table = read_labelled(path, kind, options.encoding)
    return table, Source(kind, path.name, digest.result().hexdigest(), str(path))


def _content(path: Path) -> memoryview:
    try:
        if str(path) == "-":
            content = memoryview(sys.stdin.buffer.read())
        elif path.is_file():  # Arrow reads five times as fast, but not from a pipe
            with pa.OSFile(os.fsencode(path)) as file:
                content = memoryview(file.read_buffer()).cast("B")
        else:
            content = memoryview(path.read_bytes())
    except OSError as error:
        advice = " Give the data file first, then the formula." if " ~" in str(path) else ""
        cause = os.strerror(error.errno or errno.EIO)
        raise InputError(f"Cannot read {quoted(path, 200)}: {cause}.{advice}") from None
    if not content:
        raise InputError(f"{quoted(path.name)} is empty. It needs a header and rows of data.")
    return content
