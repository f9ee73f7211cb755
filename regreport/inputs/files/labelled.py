"""Stata and SPSS files, whose numbers may be codes with labels."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...column import Column, number_text, tidy
from ...errors import InputError, quoted
from ...findings import Finding, caution
from ..table import Table
from .typed import from_frame

_NO_VALUE = re.compile(
    r"refus|n['’o]t know|unknown|missing|declined|no (answer|response)"
    r"|not (applicable|asked|stated|reported|answered)|^(n/?a|dk|iap)\b"
    r"|keine angabe|weiß nicht|무응답|모름",
    re.IGNORECASE,
)
MOSTLY = 0.7


def read_labelled(path: Path, kind: str, encoding: str | None) -> Table:
    import pyreadstat

    reader: Any = pyreadstat.read_dta if kind == "stata" else pyreadstat.read_sav
    try:
        frame, about = reader(str(path), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{quoted(path.name)} cannot be read as {kind}: {error}.") from None
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return replace(from_frame(frame), labels=labels, value_labels=about.variable_value_labels)


def with_labels(
    name: str, column: Column, labels: Mapping[Any, str], as_names: bool
) -> tuple[Column, list[Finding]]:
    """Codes become levels. A scale with labels on its ends only is still a number."""
    factor = column.as_factor()
    labelled = {code: tidy(labels[code]) for code in factor.numbers if code in labels}
    if as_names or len(labelled) > MOSTLY * len(factor.numbers):
        names = [labelled.get(code, number_text(code)) for code in factor.numbers]
        if len(set(names)) < len(names):
            names = [f"{n} ({number_text(v)})" for n, v in zip(names, factor.numbers, strict=True)]
        no_values = tuple(name for name in names if _NO_VALUE.search(name))
        return replace(factor, levels=tuple(names), no_values=no_values), []
    for code, label in labelled.items():
        if _NO_VALUE.search(label):
            raise InputError(
                f"Column {quoted(name)} holds numbers, but {number_text(code)} is labelled "
                f"{quoted(label)}. Give --missing={number_text(code)} if it stands for no value, "
                "or put the column in factor() if it holds categories."
            )
    is_even = len(set(np.diff(factor.numbers))) == 1  # an end that stands apart may be a code
    if not labelled or (is_even and {factor.numbers[0], factor.numbers[-1]} <= set(labelled)):
        return column, []
    shown = {number_text(code): label for code, label in labelled.items()}
    return column, [caution("partly_labelled", column=name, labels=shown)]
