"""Refits least squares on every resample through one blocked matrix product."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..core.arrays import Array, row_squares
from ..core.streams import stream
from ..core.threads import in_threads, slices
from .groups import SplitBasis
from .moments import WIDE, Moments
from .units import Units

RIDGE = 1e-10
SMALL_RANK = 4
LACKING_SHARE = 0.01  # of a contrast, which an average over many groups can lose with some of them


def refit_resamples(
    basis: SplitBasis, residuals: Array, directions: Array, units: Units, resamples: int, seed: int
) -> Array:
    """How far each resample moves each contrast: contrasts × responses × resamples.

    NaN marks a contrast that a resample cannot estimate.
    """
    rank, responses = basis.q.shape[1], residuals.shape[1]
    lengths = row_squares(directions)[:, None]
    directions = directions if basis.rotation is None else directions @ basis.rotation
    on_groups, directions = directions[:, :-rank], directions[:, -rank:]
    # The ridge makes these huge along just the directions that a resample lacks.
    probes = RIDGE * np.random.default_rng(0).standard_normal((rank, 2))

    def refit(gram: Array, cross: Array, sums: Array | None) -> Array:
        cross = np.concatenate([cross, np.broadcast_to(probes, (len(cross), rank, 2))], axis=2)
        if sums is None:
            moves = directions @ _solve(gram, cross)
        else:  # each group's own mean is solved for first
            inverse, shared = (
                1 / np.where(sums[..., :1] > 0, sums[..., :1], np.inf),
                sums[..., 1 : rank + 1],
            )
            own = np.pad(sums[..., rank + 1 :], ((0, 0), (0, 0), (0, 2)))
            weighted = (inverse * shared).mT
            shifts = _solve(gram - weighted @ shared, cross - weighted @ own)
            moves = directions @ shifts
            if on_groups.size:
                moves += on_groups @ (inverse * (own - shared @ shifts))
                moves[(on_groups**2 @ (inverse == 0) > LACKING_SHARE * lengths)[..., 0]] = np.nan
        is_lacking = np.mean(moves[..., responses:] ** 2, axis=2, keepdims=True) > 1e-8 * lengths
        return np.where(is_lacking, np.nan, moves[..., :responses])

    moves = over_resamples(basis, residuals, units, resamples, seed, refit)
    return np.ascontiguousarray(moves.transpose(1, 2, 0))


def over_resamples(
    basis: SplitBasis,
    residuals: Array,
    units: Units,
    resamples: int,
    seed: int,
    use: Callable[[Array, Array, Array | None], Array],
) -> Array:
    """What `use` makes of each resample's moments, with resamples along the first axis."""
    rank, responses, groups = basis.q.shape[1], residuals.shape[1], basis.groups
    is_tiny = units.count * rank * responses <= 1000 and units.sizes is None
    scale = np.sqrt(np.mean(residuals**2)) or 1.0
    moments = Moments(basis.q, residuals / scale, units, groups)
    moments.prepare()

    def refit(chunk: slice) -> Array:
        size, sums = chunk.stop - chunk.start, None
        drawn = units.count_blocks(stream(seed, "pairs", chunk.start), size)
        if is_tiny:
            drawn = iter([_kept_counts(units.count, units.draws, seed, chunk.start, size)])
        if groups:
            counts = np.hstack([block.astype(float) for block in drawn])
            sums, drawn = moments.of_groups(counts), (counts[:, block] for block in units.blocks)
            sums[..., rank + 1 :] *= scale
        gram, cross = moments.of(drawn, size)
        return use(gram, scale * cross, sums)

    cells = rank**2 + (len(residuals) if groups or rank > WIDE else 0)
    cells += groups.count * (rank + responses) if groups else 0
    chunks = slices(resamples, 2000 if is_tiny else int(np.clip(1e7 // cells, 4, 250)))
    return np.concatenate(list(in_threads("Resampling", refit, chunks)))


def _solve(gram: Array, right: Array) -> Array:
    gram = gram + RIDGE * np.eye(rank := gram.shape[-1])
    return (
        _inverses(gram) @ right
        if right.shape[-1] > rank - SMALL_RANK
        else np.linalg.solve(gram, right)
    )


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
