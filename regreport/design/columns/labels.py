"""The labels and units that the user and the file give to columns and levels."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from ...core.column import tidy
from ...core.errors import InputError, nearest, quoted
from ...data.dataset import Dataset
from ...formula.binding import bind
from ...formula.naming import Naming, key_of
from ...formula.syntax import parse
from .lags import with_shifted_columns


def naming_of(data: Dataset, read_units: Mapping[str, str]) -> Naming:
    """The user's labels and units come before the file's."""
    labels = {(name, ""): text for name, text in data.table.labels.items()}
    labels |= {_labelled(data, typed): text for typed, text in data.options.labels.items()}
    of_levels = Counter((name, text) for (name, level), text in labels.items() if level)
    for (name, text), count in of_levels.items():
        if count > 1:
            raise InputError(f"--label gives two levels of {quoted(name)} the name {quoted(text)}.")
    units = {_variable(data, name): text for name, text in data.options.units.items()}
    return Naming(labels, {**data.table.units, **read_units, **units})


def _variable(data: Dataset, typed: str) -> str:
    """The name of a column, or of an expression such as price/cpi as the report spells it."""
    if not data.has(typed):
        with suppress(InputError):
            node = with_shifted_columns(bind(parse(typed), data.resolve)).bare
            if node.names:
                return key_of(node)
    return data.resolve(typed)


def _labelled(data: Dataset, typed: str) -> tuple[str, str]:
    """The column and the level that the key of a label names. A header may hold a colon itself."""
    colons = [at for at, letter in enumerate(typed) if letter == ":"]
    at = next((at for at in colons if data.has(typed[:at])), None)
    if at is None or data.has(typed):
        return _variable(data, typed), ""
    name, level = data.resolve(typed[:at]), tidy(typed[at + 1 :])
    if level not in (levels := data.categories(name).levels):
        raise InputError(
            f"In --label, {quoted(name)} has no level {quoted(level)}. {nearest(level, levels)}"
        )
    return name, level
