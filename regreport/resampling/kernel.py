"""Refits least squares on every resample through one blocked matrix product."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..core.arrays import Array, row_squares
from ..core.streams import stream
from ..core.threads import in_threads, slices
from .products import packed_positions, product_blocks
from .units import Units

RIDGE = 1e-10
# Below this leverage every direction rests on 50 rows or more, no resample comes near to being
# singular, and single precision is a million times finer than the resampling noise.
SINGLE_PRECISION_LEVERAGE = 0.02
SMALL_RANK = 4


def refit_resamples(
    q: Array, residuals: Array, directions: Array, units: Units, resamples: int, seed: int
) -> Array:
    """How far each resample moves each contrast: contrasts × responses × resamples.

    NaN marks a contrast that a resample cannot estimate.
    """
    moves = over_resamples(
        q, residuals, units, resamples, seed, lambda gram, cross: solved(gram, directions) @ cross
    )
    return np.ascontiguousarray(moves.transpose(1, 2, 0))


def over_resamples(
    q: Array,
    residuals: Array,
    units: Units,
    resamples: int,
    seed: int,
    use: Callable[[Array, Array], Array],
) -> Array:
    """What `use` makes of each resample's Q'WQ and Q'We, with resamples along the first axis."""
    rank, responses = q.shape[1], residuals.shape[1]
    is_stable = units.membership is None and row_squares(q).max() <= SINGLE_PRECISION_LEVERAGE
    dtype = np.float32 if is_stable else np.float64
    is_tiny = units.count * rank * responses <= 1000 and units.sizes is None
    scale = np.sqrt(np.mean(residuals**2)) or 1.0
    scaled = np.ascontiguousarray(residuals.T / scale, dtype)

    def refit(chunk: slice) -> Array:
        size = chunk.stop - chunk.start
        gram = np.zeros((size, rank * (rank + 1) // 2))
        cross = np.zeros((size, rank, responses))
        drawn = units.count_blocks(stream(seed, "pairs", chunk.start), size)
        if is_tiny:
            drawn = iter([_kept_counts(units.count, units.draws, seed, chunk.start, size)])
        for block, counts in zip(units.blocks, drawn, strict=True):
            rows: Array | slice = block
            members = None
            if units.membership is not None:
                members = units.membership[block]
                rows = np.unique(members.indices)
                members = members[:, rows].tocsc()
            for piece in product_blocks(q[rows], dtype):
                moments = piece.values[:, None, :] * scaled[:, rows][:, piece.rows]
                parts = [piece.products().T, moments.reshape(-1, moments.shape[-1]).T]
                weights = counts[:, piece.rows]
                if members is not None:
                    touched = np.unique(members[:, piece.rows].indices)
                    summing = members[:, piece.rows].tocsr()[touched]
                    weights, parts = counts[:, touched], [summing @ part for part in parts]
                weights = weights.astype(dtype, copy=False)
                gram[:, piece.places] += weights @ parts[0]
                cross[:, piece.columns] += (weights @ parts[1]).reshape(size, -1, responses)
        return use(gram[:, packed_positions(rank)], scale * cross)

    chunks = slices(resamples, 2000 if is_tiny else int(np.clip(1e7 // rank**2, 4, 250)))
    return np.concatenate(list(in_threads("Resampling", refit, chunks)))


@lru_cache(maxsize=2)
def _kept_counts(count: int, draws: int, seed: int, start: int, size: int) -> Array:
    """A simulation uses the same counts on a whole batch of samples."""
    return Units(count, draws).counts(stream(seed, "pairs", start), size)


def solved(gram: Array, directions: Array) -> Array:
    """directions·gram⁻¹ for a stack of matrices near the identity, NaN where it does not exist.

    The tiny ridge makes a singular matrix invertible, and its inverse huge along just the
    directions that the resample lacks.
    """
    result = directions @ _inverses(gram + RIDGE * np.eye(gram.shape[-1]))
    lacking = np.einsum("bkp,bkp->bk", result, result) * RIDGE**2 > 1e-8 * row_squares(directions)
    result[lacking] = np.nan
    return result


def _inverses(matrices: Array) -> Array:
    rank = matrices.shape[-1]
    if rank > SMALL_RANK:
        return np.linalg.inv(matrices)
    # For tiny matrices LAPACK's overhead per call outweighs the arithmetic.
    work = matrices.transpose(1, 2, 0).copy()
    for k in range(rank):
        pivot, column = 1 / work[k, k], work[:, k].copy()
        work[:, k] = 0
        work[k, k], column[k] = 1, 0
        work[k] *= pivot
        work -= column[:, None] * work[k]
    return work.transpose(2, 0, 1)
