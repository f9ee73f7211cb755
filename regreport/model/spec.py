"""What is asked of one model, before any data are read."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..core.options import Options
from ..formula.nodes import Node
from .families import family_named
from .families.base import Family


@dataclass(frozen=True)
class ModelSpec:
    formula: Node
    family: Family
    roles: Mapping[str, str]  # the columns for its weights and its dependence, as they were typed
    option: str = ""  # that asked for it, unless it is the main model

    @classmethod
    def of(cls, formula: Node, options: Options) -> "ModelSpec":
        return cls(formula, family_named(options.family), options.roles)
