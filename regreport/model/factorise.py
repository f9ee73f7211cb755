"""An orthonormal basis for the design matrix that keeps the digits of badly scaled columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg

from ..core.arrays import Array
from ..core.column import Column
from ..core.threads import slices
from ..design.design import Design
from ..resampling.groups import Groups

ALIASED = 1e-6  # loose enough to catch a sum stored in single precision
ALIASED_POWER = 1e-11  # NIST's Filip polynomial reaches 5e-8
ROUNDING = 1e-14  # some fifty times the precision of a double


@dataclass(frozen=True)
class Basis:
    """√w·X[:, kept] = q·r, and the coefficients are back·γ for coordinates γ on q.

    With absorbed factors, X is what they leave of it, and q begins with their hidden columns.
    """

    q: Array
    r: Array
    back: Array
    kept: Array
    # Each dropped column as a combination of the kept ones.
    dropped: Array
    dependence: Array
    absorbed: Groups | None = None

    @cached_property
    def sizes(self) -> Array:
        return np.linalg.norm(self.r, axis=0)

    @property
    def hidden(self) -> int:
        return self.q.shape[1] - len(self.kept)

    @property
    def parameters(self) -> int:
        """How many the model has, with those of the absorbed factors."""
        return self.q.shape[1] + (self.absorbed.count if self.absorbed else 0)

    def beyond_groups(self, values: Array) -> Array:
        return self.absorbed.removed_from(values) if self.absorbed else values


def factorise(design: Design, weights: Array | None) -> Basis:
    x, width = design.x, design.x.shape[1]
    root = 1.0 if weights is None else np.sqrt(weights)[:, None]
    centres = np.zeros(width)
    absorbed = design.absorbed
    if absorbed or design.formula.intercept:
        means = x.mean(axis=0) if weights is None else weights @ x / weights.sum()
        centres[design.formula.intercept :] = means[design.formula.intercept :]
    work = np.subtract(x, centres, order="F")
    work *= root
    lengths = np.sqrt(np.einsum("ij,ij->j", work, work))
    total = len(x) if weights is None else weights.sum()
    uncentred = np.sqrt(lengths**2 + centres**2 * total)
    # What is left of a constant column after centring is rounding noise.
    work[:, lengths <= ROUNDING * uncentred] = 0
    lengths[lengths == 0] = 1
    work /= lengths
    if factors := absorbed and absorbed.weighted(np.ravel(root) * np.ones(len(x))):
        for some in slices(width, 16):
            work[:, some] = factors.removed_from(work[:, some])
    q, r = scipy.linalg.qr(work, mode="economic", overwrite_a=True, check_finite=False)
    tolerances = _tolerances(design)
    limits = np.maximum(tolerances, ROUNDING * uncentred / lengths)
    kept = _independent(r, limits, _by_precedence(design))
    if len(kept) < width:
        rotation = np.linalg.qr(r[:, kept])[0]
        q, r = q @ rotation, rotation.T @ r
    back = np.zeros((0, 0))
    if len(kept):
        back = scipy.linalg.solve_triangular(r[:, kept], np.eye(len(kept))) / lengths[kept, None]
    if factors:  # what they leave of an absorbed predictor is rounding noise
        r[:, np.linalg.norm(r, axis=0) <= tolerances] = 0
        q = factors.basis_with(q)
        hidden = (q.shape[1] - len(kept), 0)
        r, back = np.pad(r, [hidden, (0, 0)]), np.pad(back, [(0, 0), hidden])
    r = r * lengths
    if design.formula.intercept:
        back[0] -= centres[kept] @ back
        r = r + np.outer(r[:, 0], centres)
    dropped = np.setdiff1d(np.arange(width), kept)
    groups = factors.groups if factors else None
    return Basis(q, r[:, kept], back, kept, dropped, back @ r[:, dropped], groups)


def _by_precedence(design: Design) -> Array:
    """The columns from left to right, but with a reference level last in its term."""
    terms = np.array([coefficient.term for coefficient in design.coefficients])
    return np.lexsort([np.isin(np.arange(len(terms)), [*design.reference_columns]), terms])


def _independent(r: Array, tolerances: Array, order: Array) -> Array:
    """The columns that are kept when each in turn is judged against the kept ones only."""
    if r.shape[0] == r.shape[1] and (np.abs(np.diag(r)) > tolerances).all():
        return np.arange(len(r))
    basis = np.empty((len(r), len(r)))
    kept: list[int] = []
    for index, column in zip(order, r.T[order], strict=True):
        for _ in range(2):  # a second pass restores the orthogonality that rounding took
            column = column - (basis[: len(kept)] @ column) @ basis[: len(kept)]
        if (length := np.linalg.norm(column)) > tolerances[index] and len(kept) < len(r):
            basis[len(kept)] = column / length
            kept.append(index)
    return np.sort(np.array(kept, int))


def _closeness(column: Column) -> float:
    """The spread of a column, beside its distance from zero."""
    values = column.values[:10_000]
    size = np.sqrt(np.nanmean(values**2)) if np.isfinite(values).any() else 0
    return 1 if column.is_categorical or not size else float(np.nanstd(values) / size)


def _tolerances(design: Design) -> Array:
    """Powers and products of columns far from zero are nearly, but not truly, dependent."""
    by_term = []
    for term in design.formula.terms:
        nodes = [node for variable in term for node in variable.walk()]
        names = {node.text for node in nodes if node.kind == "name"}
        is_product = len(term) > 1 or any("*" in node.tags for node in nodes)
        is_power = any(
            "^" in node.tags or node.is_call("poly", "power", "square") for node in nodes
        )
        if is_power or (is_product and len(names) == 1):
            by_term.append(ALIASED_POWER)
        else:
            nearest = min(_closeness(design.columns[name]) for name in names) if is_product else 1
            by_term.append(max(ALIASED_POWER, ALIASED * nearest))
    return np.array([*by_term, ALIASED])[[c.term for c in design.coefficients]]
