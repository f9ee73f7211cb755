"""Factors after the | of a formula: the largest is absorbed exactly, the rest as hidden columns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError
from ..core.findings import Absorbed as AbsorbedFinding
from ..formula.naming import Naming
from ..formula.nodes import Node
from ..formula.terms import Formula, Term
from ..resampling.groups import MANY_LEVELS, Groups
from .encoder import MOST_COEFFICIENTS
from .factors import Factors


@dataclass(frozen=True)
class Absorbed:
    terms: tuple[Term, ...]  # the largest first
    codes: tuple[Array, ...]
    is_exact: bool  # else the largest is hidden columns too

    @classmethod
    def of(
        cls, formula: Formula, values: Mapping[Node, Column], is_series: bool
    ) -> "Absorbed | None":
        if not formula.absorbed:
            return None
        codes = {term: cells_of(term, values) for term in formula.absorbed}
        terms = sorted(codes, key=lambda term: -codes[term].max())
        # The variance of a series needs the whole design.
        is_exact = int(codes[terms[0]].max()) >= MANY_LEVELS and not is_series
        found = cls(tuple(terms), tuple(map(codes.__getitem__, terms)), is_exact)
        if found.width > MOST_COEFFICIENTS:
            which = (
                "Under --time alone, the absorbed factors"
                if is_series
                else "The absorbed factors other than the largest"
            )
            raise InputError(
                f"{which} have {found.width:,} levels, and the limit is {MOST_COEFFICIENTS:,}."
            )
        return found

    @property
    def width(self) -> int:
        """The number of hidden columns."""
        return sum(int(codes.max()) for codes in self.codes[self.is_exact :]) + (not self.is_exact)

    def take(self, rows: Array) -> "Absorbed":
        codes = tuple(pd.factorize(codes_of[rows], sort=True)[0] for codes_of in self.codes)
        return Absorbed(self.terms, codes, self.is_exact)

    def weighted(self, root_weights: Array) -> Factors:
        """Each factor but the largest leaves out its first level."""
        first, *others = (Groups.of(codes, root_weights) for codes in self.codes)
        hidden = [one.columns[:, 1:] for one in others]
        if self.is_exact:
            return Factors(first, sparse.hstack([first.columns[:, :0], *hidden], "csr"))
        return Factors(None, sparse.hstack([first.columns, *hidden], "csr"))

    def finding(self, naming: Naming, counts: Array | None) -> AbsorbedFinding:
        sizes = [np.bincount(codes, counts) for codes in self.codes]
        is_alone = np.any(
            [counted[codes] == 1 for counted, codes in zip(sizes, self.codes, strict=True)], axis=0
        )
        levels = {
            naming.term(term): len(counted) for term, counted in zip(self.terms, sizes, strict=True)
        }
        return AbsorbedFinding(levels, int(is_alone.sum()))


def cells_of(term: Term, values: Mapping[Node, Column]) -> Array:
    codes = np.zeros(len(values[term[0]].values), int)
    for column in map(values.__getitem__, term):
        codes = pd.factorize(codes * len(column.levels) + column.codes, sort=True)[0]
    return codes
