"""A design made ready for searching: scaled columns, folds and cross-products."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array, unit_columns
from ...core.errors import InputError
from ...core.streams import stream
from ...design.design import Design
from ...formula.terms import term_name
from ...model.dependence.choice import dependence_of
from ...model.factorise import factorise
from ...resampling.products import packed_positions, product_blocks
from .sweeps import Layout

MOST_TERMS = 100
MOST_COLUMNS = 300
FEWEST_ROWS = 10
NEAR_COPY = 5e-5  # its square is near the precision that the sweeps keep


@dataclass(frozen=True)
class Candidates:
    layout: Layout
    centres: Array
    scales: Array
    data: Array  # the design and the response, standardised and times √w
    weights: Array
    folds: Array

    @classmethod
    def of(cls, design: Design, folds: int, seed: int) -> "Candidates":
        _refuse_unsuitable(design)
        terms = design.formula.terms
        parents = np.array([[set(other) < set(term) for other in terms] for term in terms])
        layout = Layout(np.array([*(c.term for c in design.coefficients), -1]), parents)
        raw = np.column_stack([design.x, design.y - design.offset])
        centres, scales = raw.mean(axis=0), raw.std(axis=0)
        scales = np.where(scales > 1e-14 * np.abs(centres), scales, np.inf)
        if np.isinf(scales[-1]):
            raise InputError(
                "The response never differs from the offset, so nothing can predict it."
            )
        centres[0], scales[0] = 0, 1
        weights = design.weights / design.weights.mean()
        data = (raw - centres) / scales * np.sqrt(weights)[:, None]
        _refuse_near_copies(design, data[:, :-1])
        return cls(layout, centres, scales, data, weights, _folds(design, folds, seed))

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    def by_fold(self, counts: Array) -> Array:
        """Cross-products of each fold's rows, each counted as often as `counts` says."""
        width = self.data.shape[1]
        packed = np.zeros((self.fold_count, len(counts), width * (width + 1) // 2))
        for fold, sums in enumerate(packed):
            rows = np.flatnonzero(self.folds == fold)
            for part, _, products in product_blocks(self.data[rows]):
                sums += counts[:, rows[part]] @ products.T
        return packed[..., packed_positions(width)].swapaxes(0, 1)


def _refuse_unsuitable(design: Design) -> None:
    terms, columns = len(design.formula.terms), design.x.shape[1]
    if not design.formula.intercept or not terms:
        raise InputError('select needs an intercept and terms to choose from, as in "sales ~ ."')
    if terms > MOST_TERMS or columns > MOST_COLUMNS:
        raise InputError(
            f"select takes at most {MOST_TERMS} terms and {MOST_COLUMNS} coefficients, and this "
            f"formula has {terms:,} and {columns:,}. Leave some out."
        )
    present = set(map(frozenset, design.formula.terms))
    for term, parts in zip(design.formula.terms, design.encoder.terms, strict=True):
        for rest in ([v for v in term if v != part.variable] for part in parts if part.skipped):
            # Its columns would depend on which other terms stay in.
            if rest and frozenset(rest) not in present:
                raise InputError(
                    f"select needs {term_name(tuple(rest))} as a term beside {term_name(term)}."
                )
    if len(design.y) < FEWEST_ROWS:
        raise InputError(f"select needs at least {FEWEST_ROWS} rows, and has {len(design.y)}.")


def _refuse_near_copies(design: Design, x: Array) -> None:
    """Cross-products square the conditioning, and would take such a column for a true copy."""
    if len(x) <= x.shape[1]:
        return
    basis = factorise(design, design.rows.weights)
    left = np.abs(np.diag(np.linalg.qr(unit_columns(x[:, basis.kept]), mode="r")))
    if left.min() < NEAR_COPY:
        name = design.coefficients[basis.kept[left.argmin()]].name
        raise InputError(
            f"{name} is so nearly a combination of earlier terms that a search cannot tell them "
            "apart. Centre the variable, or use poly(x, 3) for its powers."
        )


def _folds(design: Design, count: int, seed: int) -> Array:
    """Whole clusters stay together, and a series is cut into unbroken stretches."""
    dependence = dependence_of(design.rows)
    total = int((units := dependence.unit_of_row).max()) + 1
    order = np.arange(total) if dependence.is_ordered else stream(seed, "folds").permutation(total)
    return order[units] * min(count, total) // total
