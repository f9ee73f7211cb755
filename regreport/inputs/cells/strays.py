"""Refusals that name the cell which does not fit its column."""

import re
import shlex

from ...arrays import Array
from ...errors import InputError, quoted
from .forms import Forms


class StrayCell(InputError):
    """A column of numbers or dates holds something else. As a list of names it is still fine."""


def located(name: str, forms: Forms, chosen: Array) -> str:
    row = forms.first_row(chosen)
    return f"In column {quoted(name)}, {quoted(forms.text(row))} (row {row + 1})"


def _first_of(forms: Forms, chosen: Array) -> str:
    row, others = forms.first_row(chosen), forms.counts[chosen].sum() - 1
    return f"row {row + 1} has {quoted(forms.text(row))}" + f" (and {others:,} more)" * bool(others)


def stray_refusal(name: str, forms: Forms, strays: Array, kind: str) -> StrayCell:
    cell = forms.text(forms.first_row(strays))
    typed = shlex.quote(quoted(cell)[1:-1]) if re.search(r'["$`!\\]', cell) else quoted(cell)
    return StrayCell(
        f"Column {quoted(name)} holds {kind}, but {_first_of(forms, strays)}. Correct the cell, "
        f"give --missing{'=' if cell.startswith('-') else ' '}{typed} if it stands for no value, "
        "or put the column in factor() if it holds categories."
    )


def mixture_refusal(name: str, forms: Forms, strays: Array, what: str) -> StrayCell:
    if re.fullmatch(r"-?99+", forms.text(forms.first_row(strays))):
        return stray_refusal(name, forms, strays, "numbers")
    usual = forms.first_row(forms.filled & ~strays)
    return StrayCell(
        f"Column {quoted(name)} mixes {what}: row {usual + 1} has {quoted(forms.text(usual))}, but "
        f"{_first_of(forms, strays)}. Write them all one way, or put the column in factor() if "
        "it holds categories."
    )
