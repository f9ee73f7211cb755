"""Fits a design, and estimates all that might be stated."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from ...answers.estimation import Estimation
from ...core.findings import EventStudied, LevelsSummarised
from ...effects.claims import Claim
from ...effects.covariates import find_covariates
from ...effects.dynamics import with_horizons
from ...effects.group_gaps import widest_pairs
from ...effects.marginal import Effect, estimate_effects
from ...effects.model import Model
from ...effects.policy import for_event_study, policy_effect
from ...effects.predictions import scenario_claims
from ...effects.questions import Contrast, ask, only_adjusted_for, with_randomised, with_steps
from ...formula.nodes import Node
from ...inference.estimates import Contrasts, Estimates
from ...inference.methods import choose_methods, compute_methods
from ...inference.task import Bounds, task_of
from ...inference.term_tests import test_terms
from ...inference.withheld import withheld_findings, without_blown_up, without_contrasts
from ...model.completed import fit_completed
from ...model.families.base import estimator_of
from ...model.fit import Fit
from ...model.fitting import findings_of, fit_model
from ...results.model import Summary, TermTest
from .jobs import Job


def estimate(job: Job, in_full: bool) -> Estimation:
    """The estimates. Unless `in_full`, by the classical and recommended methods, untested."""
    design, options = job.design, job.options
    if options.event_study:
        design = for_event_study(design, options.event_study, job.unused)
    if job.completion and design.gaps:
        fit = fit_completed(design, job.completion.columns, len(job.completion.donors))
    else:
        fit = fit_model(design)
    covariates = with_steps(with_randomised(find_covariates(design), options), options, fit)
    covariates = with_horizons(fit, covariates, options.level)
    model = Model(fit, covariates, options.level)
    summarised = only_adjusted_for(fit, covariates, options)
    quiet = {term for covariate in summarised for term in covariate.terms}
    contrasts = Contrasts(fit, quiet)
    told = [one for one in covariates if all(one is not other for other in summarised)]
    effects, lost = estimate_effects(model, told, contrasts)
    lost += [LevelsSummarised(column=covariate.name) for covariate in summarised]
    questions = ask(model, contrasts, options)
    asked: dict[Node, list[Effect]] = {covariate.node: [] for covariate in questions.focus or told}
    for effect in effects:
        asked.get(effect.covariate.node, []).append(effect)
    pairs = {node: widest_pairs(model, gaps, contrasts) for node, gaps in asked.items() if gaps[1:]}
    policy = policy_effect(model, contrasts, job.unused, options, questions)
    has_scenarios = job.scenarios and job.scenarios.horizons is None and not options.solve_for
    scenarios = (
        scenario_claims(model, job.scenarios, contrasts) if job.scenarios and has_scenarios else []
    )
    targets = np.array(contrasts.directions), np.array(contrasts.estimates)
    task = task_of(fit, *targets, options.level, options.resamples, options.seed)
    task = replace(task, curved=tuple(one.curved for one in questions.contrasts if one.curved))
    estimates = Estimates(task.estimates, {}, task.geometry.dependence.recommended)
    nested = {term for covariate in covariates if covariate.nesting for term in covariate.terms}
    findings, terms = [*design.findings, *findings_of(fit, nested), *lost], list[TermTest]()
    if not fit.is_perfect:
        methods, skipped = choose_methods(task, options.methods if in_full else ["classical"])
        bounds = compute_methods(task, methods)
        estimates = replace(estimates, by_method=without_blown_up(bounds, estimates.recommended))
        estimates = _without_unbounded(estimates, questions.contrasts)
        if policy and options.event_study:
            estimates = _by_event_study(estimates, policy.claim, model)
            findings.append(EventStudied())
        if in_full:
            terms, unpermuted = test_terms(fit, task, not options.methods, quiet)
            findings += [*skipped, *withheld_findings(fit, task, estimates), *unpermuted]
    found = (effects, asked, pairs, questions, terms, scenarios, findings, policy)
    return Estimation(options, model, _summary(fit), task, estimates, *found)


def _summary(fit: Fit) -> Summary:
    """Under imputation, the mean over the sets of what has one. Likelihoods and F have none."""
    if not fit.completed:
        return estimator_of(fit).summarise(fit)
    means = np.mean([astuple(_summary(one)) for one in fit.completed], axis=0)
    return replace(Summary(*map(float, means)), aic=np.nan, bic=np.nan, f_statistic=np.nan)


def _by_event_study(estimates: Estimates, claim: Claim, model: Model) -> Estimates:
    """The effect gets its own interval, and none by the methods of the ordinary fit."""
    at, found = claim.target.index, model.interval(claim.estimand)
    by_method = without_contrasts(estimates.by_method, [at])
    bounds = by_method[estimates.recommended]
    changed = {name: np.array(x) for name, x in vars(bounds).items() if x is not None}
    for name, values in changed.items():
        values[at] = getattr(found, name)
    return replace(estimates, by_method=by_method | {estimates.recommended: Bounds(**changed)})


def _without_unbounded(estimates: Estimates, contrasts: Sequence[Contrast]) -> Estimates:
    """A ratio whose denominator may be zero can have any size."""
    unbounded = [
        one.claim.target.index
        for one in contrasts
        if one.claim and not all(estimates.of(below).sign for below in one.denominators)
    ]
    return replace(estimates, by_method=without_contrasts(estimates.by_method, unbounded))
