"""Fits a design, or says why it cannot be fitted."""

from collections.abc import Collection

import numpy as np

from ..core.arrays import Array, row_squares
from ..core.errors import InputError, listed
from ..core.findings import AbsorbedPredictor, Aliased, Finding, PerfectFit
from ..core.options import Options
from ..design.building import ModelSpec
from ..design.design import Design
from ..formula.nodes import Node
from .dependence.base import Dependence, Geometry
from .factorise import factorise
from .families.base import estimator_of, family_named
from .fit import Fit


def spec_for(formula: Node, options: Options) -> ModelSpec:
    return ModelSpec(formula, family_named(options.family), options.roles)


def fit_model(design: Design, is_refit: bool = False) -> Fit:
    basis = factorise(design, design.rows.weights)
    rows, rank = design.rows.cases, basis.parameters
    family = family_named(design.family.name)
    if design.absorbed and not len(basis.kept):
        names = listed(coefficient.name for coefficient in design.coefficients)
        raise InputError(
            f"The absorbed factors leave nothing of {names} to estimate from. Absorb fewer, or "
            "give such a factor as --cluster only."
        )
    if rank == 0:
        raise InputError("Every predictor is zero in every row, so there is nothing to estimate.")
    if rows <= rank and not (rows == rank and family.is_short_table(design, rank)):
        lost = design.rows.incomplete
        cause = f" ({lost:,} more were left out for missing values)" if lost else ""
        raise InputError(
            f"{rows:,} rows{cause} are too few for {max(design.x.shape[1], rank):,} coefficients: "
            "nothing is left to measure the uncertainty. Use more rows or fewer terms."
        )
    return family.fit(design, basis, is_refit)


def findings_of(fit: Fit, nested_terms: Collection[int]) -> list[Finding]:
    """A nested term is meant to have empty cells, and a reference to be left out."""
    design, basis = fit.design, fit.basis
    findings: list[Finding] = []
    sizes = basis.sizes
    for index, dependence in zip(basis.dropped, basis.dependence.T, strict=True):
        if design.coefficients[index].term in nested_terms or index in design.reference_columns:
            continue
        shares = np.abs(dependence) * sizes
        partners = [fit.coefficients[i].label for i in np.flatnonzero(shares > 1e-5 * shares.max())]
        label = design.coefficients[index].label
        is_absorbed = design.absorbed and not partners and design.x[:, index].any()
        findings.append(AbsorbedPredictor(label) if is_absorbed else Aliased(label, partners))
    findings += estimator_of(fit).findings(fit)
    return [*findings, PerfectFit()] if fit.is_perfect else findings


def least_squares_geometry(q: Array, directions: Array, dependence: Dependence) -> Geometry:
    """The geometry of a simulation, in which q is the whole of an unweighted model."""
    rows, rank = q.shape
    linear = family_named("linear")
    return Geometry(q, directions, np.ones(rows), row_squares(q), rows - rank, dependence, linear)
