"""Four ways to lay out a path from the mean alone to the full model."""

import warnings
from collections.abc import Callable

import numpy as np

from ...core.arrays import Array
from .sweeps import ALIASED, Layout, Path, Sweeps, follow

RIDGE = 1e-9
EXHAUSTIVE_TERMS = 20  # a million subsets
EXHAUSTIVE_CELLS = 30_000_000


def forward(grams: Array, layout: Layout, rows: int) -> Path:
    """Terms of different widths are compared by AIC, as in R's step()."""
    sweeps = Sweeps(grams, layout)
    for _ in range(layout.terms):
        left = np.maximum(sweeps.work[:, -1:, -1] - sweeps.gains(), sweeps.floor[:, -1:])
        is_open = ~sweeps.members & ~(~sweeps.members @ layout.parents.T)
        sweeps.add(
            np.where(is_open, rows * np.log(left) + 2 * layout.widths, np.inf).argmin(axis=1)
        )
    return sweeps.path()


def _standardised(gram: Array) -> Array:
    centred = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / gram[0, 0]
    squares = np.diag(centred)
    lengths = np.sqrt(np.where(squares > ALIASED * np.diag(gram)[1:], squares, np.inf))
    return centred / np.outer(lengths, lengths)


def backward(grams: Array, layout: Layout, rows: int) -> Path:
    return follow(grams, layout, np.array([_leaving(g, layout, rows)[::-1] for g in grams]))


def _leaving(gram: Array, layout: Layout, rows: int) -> list[int]:
    """Dropping a term from the inverse is one more sweep, so nothing is refitted."""
    gram = _standardised(gram)
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram)))
    blocks = [np.flatnonzero(layout.term_of[1:] == term) for term in range(layout.terms)]
    inside, order = np.ones(layout.terms, bool), []
    while inside.any():
        scores = np.full(layout.terms, np.inf)
        for term in np.flatnonzero(inside & ~(inside @ layout.parents)):
            own = blocks[term]
            lost = inverse[-1, own] @ np.linalg.solve(inverse[np.ix_(own, own)], inverse[own, -1])
            scores[term] = -rows * np.log(max(inverse[-1, -1] - lost, RIDGE)) - 2 * len(own)
        order.append(int(scores.argmin()))
        own, inside[order[-1]] = blocks[order[-1]], False
        inverse = inverse - inverse[:, own] @ np.linalg.solve(
            inverse[np.ix_(own, own)], inverse[own]
        )
    return order


def lasso(grams: Array, layout: Layout, rows: int) -> Path:
    return follow(grams, layout, np.array([_entering(gram, layout, rows) for gram in grams]))


def _entering(gram: Array, layout: Layout, rows: int) -> list[int]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path_gram

    gram = _standardised(gram) * rows
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # It warns as it passes over a redundant column, which is the right thing to do.
        warnings.simplefilter("ignore", ConvergenceWarning)
        path = lars_path_gram(
            gram[:-1, -1], gram[:-1, :-1], n_samples=rows, method="lasso", max_iter=10 * len(gram)
        )[2]
    first = np.where(path.any(axis=1), (path != 0).argmax(axis=1), path.shape[1])
    order: dict[int, None] = {}
    for term in layout.term_of[1 + np.argsort(first, kind="stable")]:
        order.update(dict.fromkeys([*np.flatnonzero(layout.parents[term]), term]))
    return list(order)


def _visiting_order(layout: Layout) -> Array:
    """Parents first, and wide terms early, while the subsets are still few."""
    return np.lexsort([-layout.widths, layout.parents.sum(axis=1)])


def exhaustive_is_feasible(layout: Layout) -> bool:
    if layout.terms > EXHAUSTIVE_TERMS:
        return False
    left = 1 + np.cumsum(layout.widths[_visiting_order(layout)][::-1])[::-1]
    return bool((2.0 ** np.arange(layout.terms) * left**2).max() <= EXHAUSTIVE_CELLS)


def exhaustive(grams: Array, layout: Layout, rows: int) -> Path:
    """The best subset for each number of coefficients."""
    paths = []
    for gram in grams:
        members = _best_subsets(gram, layout)
        orders = np.where(members, np.arange(layout.terms), -1)
        paths.append(follow(np.repeat(gram[None], len(orders), axis=0), layout, orders))
    fields = zip(*(vars(path).values() for path in paths), strict=True)
    return Path(*(np.array([values[:, -1] for values in field]) for field in fields))


def _best_subsets(gram: Array, layout: Layout) -> Array:
    """Each term doubles the subsets but shrinks what is kept of each: the cost is about 2^terms."""
    order = _visiting_order(layout)
    columns = [*np.concatenate([np.flatnonzero(layout.term_of[1:] == t) for t in order]), -1]
    left = _standardised(gram)[np.ix_(columns, columns)][..., None]
    subsets, sizes = np.zeros(1, np.int32), np.zeros(1, np.int16)
    bits = 1 << np.arange(layout.terms)
    for term in order:
        width, needed = layout.widths[term], int(bits @ layout.parents[term])
        allowed = subsets & needed == needed
        taken = left[..., allowed] if needed else left
        for _ in range(width):
            pivot = np.where(taken[0, 0] > ALIASED, taken[0, 0], np.inf)
            taken = taken[1:, 1:] - taken[1:, :1] * (taken[:1, 1:] / pivot)
        left = np.concatenate([left[width:, width:], taken], axis=-1)
        subsets = np.concatenate([subsets, subsets[allowed] | np.int32(bits[term])])
        sizes = np.concatenate([sizes, sizes[allowed] + np.int16(width)])
    best = []
    for size in np.flatnonzero(np.bincount(sizes)):
        among = np.flatnonzero(sizes == size)
        best.append(subsets[among[left[0, 0, among].argmin()]])
    return np.array(best)[:, None] & bits > 0


SEARCHES: dict[str, Callable[[Array, Layout, int], Path]] = {
    "forward": forward,
    "backward": backward,
    "exhaustive": exhaustive,
    "lasso": lasso,
}
