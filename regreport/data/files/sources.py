"""Opens a path, standard input or a DataFrame as a table."""

import gzip
import hashlib
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError, listed, quoted
from ...core.options import Options, at_home
from ..table import CellTable, Source
from .delimited import read_delimited
from .labelled import read_labelled
from .typed import from_frame, read_parquet
from .workbook import read_workbook

KINDS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    ".parquet": "parquet", ".pq": "parquet", ".dta": "stata", ".sav": "spss", ".zsav": "spss",
    ".sas7bdat": "sas", ".xpt": "xport",
}  # fmt: skip
UNREAD = dict.fromkeys((".gz", ".zip", ".bz2", ".xz", ".7z", ".tar", ".tgz"), "Unpack it first.")
UNREAD |= dict.fromkeys(
    (".rds", ".rdata", ".rda", ".json", ".numbers"), "Save it as CSV or Parquet."
)
MOST_UNPACKED = 2**30
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def open_table(data: Any, options: Options, wanted: Collection[str]) -> CellTable:
    """`wanted` holds the names that the user typed, which help to find the header."""
    if isinstance(data, pd.DataFrame) or hasattr(data, "__arrow_c_stream__"):
        return from_frame(data, _checked(Source("frame"), options), wanted)
    if not isinstance(data, str | os.PathLike):
        raise InputError(
            f"The data must be a path, a DataFrame or an Arrow table, not {type(data).__name__}."
        )
    content = _content(path := at_home(data))
    source = Source("", path.name, hashlib.sha256(content).hexdigest(), str(path))
    if path.suffix.lower() in (".gz", ".zip"):
        member, content = _unpacked(path, content)
        path, source = Path(member), replace(source, member=member)
    if path.suffix.lower() in UNREAD:
        raise InputError(f"{quoted(path.name)} cannot be read. {UNREAD[path.suffix.lower()]}")
    if not content:
        raise InputError(f"{quoted(path.name)} is empty. It needs a header and rows of data.")
    source = _checked(replace(source, kind=KINDS.get(path.suffix.lower(), "text")), options)
    readers = {"text": read_delimited, "workbook": read_workbook, "parquet": read_parquet}
    if source.kind == "workbook":
        _refuse_large_workbook(path, content)
    wanted = () if options.transpose else wanted  # they then stand in no header
    return readers.get(source.kind, read_labelled)(content, source, options, wanted)


def _refuse_large_workbook(path: Path, content: bytes) -> None:
    """All but .xls are zip archives."""
    with suppress(zipfile.BadZipFile):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > MOST_UNPACKED:
            raise InputError(
                f"{quoted(path.name)} unpacks to over {MOST_UNPACKED >> 20:,} MiB. Save the sheet "
                "as CSV."
            )


def _checked(source: Source, options: Options) -> Source:
    name = quoted(source.name) if source.name else "a DataFrame"
    if options.sheet and source.kind != "workbook":
        raise InputError(f"--sheet applies to workbooks, and {name} is not one.")
    if (options.transpose or not options.header) and source.is_typed:
        flag = "--transpose" if options.transpose else "--no-header"
        raise InputError(f"{flag} applies to text and workbooks, and {name} has named columns.")
    return source


def _content(path: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        advice = " Give the data file first, then the formula." if " ~" in str(path) else ""
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.{advice}") from None


def _unpacked(path: Path, packed: bytes) -> tuple[str, bytes]:
    name, member, size = quoted(path.name), path.stem, 0
    try:
        if path.suffix.lower() == ".gz":
            content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MOST_UNPACKED + 1)
        else:
            archive = zipfile.ZipFile(io.BytesIO(packed))
            # Leaves out folders, and the hidden files that macOS adds.
            names = [n for n in archive.namelist() if n[-1:] != "/" and Path(n).name[:1] != "."]
            if len(names) != 1:
                held = listed(names) or "none"
                raise InputError(f"{name} must hold one table, and holds {held}.")
            member, size = names[0], archive.getinfo(names[0]).file_size
            content = archive.open(member).read(size) if size <= MOST_UNPACKED else b""
    except _DAMAGE as error:
        raise InputError(f"{name} cannot be unpacked: {error}.") from None
    if max(size, len(content)) > MOST_UNPACKED:
        raise InputError(f"{name} unpacks to over {MOST_UNPACKED >> 20:,} MiB. Unpack it first.")
    return member, content
