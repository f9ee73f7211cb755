"""Runs every check of a fit."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..answers.choice import Answer
from ..answers.estimation import Estimation
from ..core.column import Column
from ..inference.recommended import narrowed
from ..model.spread import fit_spread
from .checks.balance import measure_balance
from .checks.classification import classify
from .checks.collinearity import variance_inflation
from .checks.columns import groupings_of, times_of
from .checks.data_faults import find_lagged_response
from .checks.form import assess_form
from .checks.influence import measure_influence
from .checks.left_out import compare_left_out
from .checks.omitted import Watched, search_omissions
from .checks.structure import find_structure
from .checks.tests import run_checks
from .verdict.evidence import Evidence


def gather_evidence(
    estimation: Estimation, answer: Answer, unused: Mapping[str, Column]
) -> Evidence:
    model, fit, task, claims = estimation.model, estimation.fit, estimation.task, answer.claims
    stated = narrowed(task, [claim.target for claim in claims])
    widths = np.array([estimation.estimates.of(claim.target).width for claim in claims])
    subjects = [[name for one in claim.about for name in one.node.names] for claim in claims]
    is_randomised = [bool(c.about) and all(one.is_randomised for one in c.about) for c in claims]
    assigned = [one for one in model.covariates if one.is_randomised]
    baseline = [one for one in model.covariates if not one.is_randomised]
    times = times_of(fit.design, unused)
    groupings = list(groupings_of(fit.design, unused, times))
    estimands = [claim.estimand for claim in claims]
    watched = Watched(stated, model, estimands, widths, subjects, np.array(is_randomised))
    search = search_omissions(fit, watched, groupings, times, unused)
    # A period that can be added to the model need not also be a cluster.
    periods = [found for found in search.found if found.kind == "period"]
    added = {found.column for found in periods}
    groupings = [g for g in groupings if g.column not in added and not g.is_sparse]
    form = assess_form(fit, task.geometry)
    suspicion = find_structure(fit, stated, widths, groupings, unused, form)
    if suspicion and suspicion.kind == "clusters":  # the widths are wrong, so no move can be judged
        search = replace(search, found=periods)
    redundancy = task.geometry.dependence.rows_per_independent_row(fit.residuals)
    return Evidence(
        model=model,
        task=task,
        estimates=estimation.estimates,
        answer=answer,
        checks=run_checks(fit),
        spread=fit_spread(fit, redundancy) if fit.family.has_dispersion else None,
        form=form,
        influence=measure_influence(fit, task),
        inflation=variance_inflation(fit),
        unused={
            name: c for name, c in {**unused, **times}.items() if name not in fit.design.columns
        },
        suspicion=suspicion,
        omissions=search,
        lagged=find_lagged_response(fit, stated),
        classification=classify(fit) if "calibration" in fit.family.topics else None,
        left_out=compare_left_out(fit.design),
        balances=[measure_balance(fit.design, covariate, baseline) for covariate in assigned],
    )
