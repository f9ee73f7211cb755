"""The labels and units that the user and the file give to columns and levels."""

from collections import Counter
from collections.abc import Mapping

from ...core.column import tidy
from ...core.errors import InputError, nearest, quoted
from ...data.dataset import Dataset
from ...formula.naming import Naming


def naming_of(data: Dataset, read_units: Mapping[str, str]) -> Naming:
    """The user's labels and units come before the file's."""
    labels = {(name, ""): text for name, text in data.table.labels.items()}
    labels |= {_labelled(data, typed): text for typed, text in data.options.labels.items()}
    of_levels = Counter((name, text) for (name, level), text in labels.items() if level)
    for (name, text), count in of_levels.items():
        if count > 1:
            raise InputError(f"--label gives two levels of {quoted(name)} the name {quoted(text)}.")
    units = {data.resolve(name): text for name, text in data.options.units.items()}
    return Naming(labels, {**data.table.units, **read_units, **units})


def _labelled(data: Dataset, typed: str) -> tuple[str, str]:
    """The column and the level that the key of a label names. A header may hold a colon itself."""
    colons = [at for at, letter in enumerate(typed) if letter == ":"]
    at = next((at for at in colons if data.has(typed[:at])), None)
    if at is None or data.has(typed):
        return data.resolve(typed), ""
    name, level = data.resolve(typed[:at]), tidy(typed[at + 1 :])
    if level not in (levels := data.categories(name).levels):
        raise InputError(
            f"In --label, {quoted(name)} has no level {quoted(level)}. {nearest(level, levels)}"
        )
    return name, level
