"""The kinds of response that can be modelled. Each name in `FAMILIES` is a file here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base import Family


def family_named(name: str) -> "Family":
    return import_module(f"{__name__}.{name}").FAMILY
