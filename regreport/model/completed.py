"""Fits every completed set, and gives one fit that stands for them all."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ..core.column import Column
from ..core.errors import InputError, concerning, listed
from ..core.threads import in_threads
from ..design.building import with_values
from ..design.design import Design
from .fit import Fit
from .fitting import fit_model


def fit_completed(
    design: Design, columns_of: Callable[[int], Mapping[str, Column]], count: int
) -> Fit:
    """The fit of the most typical set, with an offset that moves its estimates to their means.

    Checks and refits then work on real residuals, and start from the pooled answer.
    """
    with concerning("a set that --impute completed"):
        designs = [with_values(design, columns_of(index)) for index in range(count)]
        fits = list(in_threads("Fitting", _fitted, designs))
    names = [{one.label for one in fit.coefficients} for fit in fits]
    if unsteady := sorted(set.union(*names) - set.intersection(*names)):
        raise InputError(
            f"With --impute, {listed(unsteady)} can be estimated in only some of the completed "
            "sets. Merge rare levels, or take out a variable that another determines."
        )
    means = np.array([one.column_means for one in designs])
    gaps = (means - means.mean(axis=0)) / np.maximum(
        means.std(axis=0), 1e-9 * np.abs(means[0]) + 1e-300
    )
    typical = fits[int(np.argmin((gaps**2).sum(axis=1)))]
    excess = typical.estimates - np.mean([fit.estimates for fit in fits], axis=0)
    nudge = typical.design.x[:, typical.basis.kept] @ excess
    if design.absorbed:
        nudge -= design.shares @ nudge
    nudged = replace(typical.design.nudged(nudge), nearby=typical.predictor)
    return replace(fit_model(nudged), completed=tuple(fits))


def _fitted(design: Design) -> Fit:
    fit = fit_model(design)
    _ = fit.geometry.spectra  # worked out once, for all the contrasts that will be asked of it
    return fit
