"""Generalised variance inflation, by variable, so that x beside x² raises no alarm."""

import numpy as np

from ..core.arrays import unit_columns
from ..model.fit import Fit
from ..results.checks import Inflation


def variance_inflation(fit: Fit) -> list[Inflation]:
    """Each variable's own terms against those of the others; interactions are left aside."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for index, term in enumerate(fit.design.formula.terms):
        if len(term) == 1 and len(term[0].names) == 1:
            groups.setdefault(term[0].names, []).append(index)
    for index, term in enumerate(fit.design.formula.terms):
        names = term[0].names
        if len(term) == 1 and len(names) > 1 and not any((name,) in groups for name in names):
            groups.setdefault(names, []).append(index)
    members = {names: np.isin(fit.term_of, terms) for names, terms in groups.items()}
    members = {names: mask for names, mask in members.items() if mask.any()}
    if len(members) < 2:
        return []
    r = fit.basis.r
    if fit.set_aside is not None:  # that of a robust fit is bent by its bread
        r = (fit.q.T * fit.root_weights) @ fit.design.x[:, fit.basis.kept]
    has_constant = fit.spans_constant and not fit.design.absorbed
    known = unit_columns((fit.q.T @ fit.root_weights)[:, None])[:, : int(has_constant)]
    blocks = []
    for mask in members.values():
        centred = unit_columns(r[:, mask] - known @ (known.T @ r[:, mask]))
        left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
        blocks.append(left[:, sizes > 1e-12])
    # With each block orthonormal, a GVIF is the determinant of its block of the inverse.
    inverse_root = np.linalg.pinv(np.hstack(blocks), rcond=1e-13)
    parts = np.split(inverse_root, np.cumsum([block.shape[1] for block in blocks])[:-1])
    results = []
    for names, part in zip(members, parts, strict=True):
        log_gvif = min(float(np.linalg.slogdet(part @ part.T)[1]), 700)
        widening = float(np.exp(log_gvif / (2 * max(len(part), 1))))
        results.append(Inflation(names, len(part), float(np.exp(log_gvif)), widening))
    return results
