"""The pipeline of `fit`: from a design to everything that its report says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.column import Column
from ..core.errors import concerning, quoted
from ..core.findings import AuditSkipped, Finding, LevelsSummarised
from ..core.options import Options
from ..diagnostics.checks.balance import measure_balance
from ..diagnostics.checks.classification import classify
from ..diagnostics.checks.collinearity import variance_inflation
from ..diagnostics.checks.columns import groupings_of, times_of
from ..diagnostics.checks.data_faults import find_lagged_response
from ..diagnostics.checks.form import assess_form
from ..diagnostics.checks.influence import measure_influence
from ..diagnostics.checks.left_out import compare_left_out
from ..diagnostics.checks.omitted import Watched, search_omissions
from ..diagnostics.checks.structure import find_structure
from ..diagnostics.checks.tests import run_checks
from ..diagnostics.verdict.claims import Claim
from ..diagnostics.verdict.concerns import Concern
from ..diagnostics.verdict.evidence import Evidence
from ..diagnostics.verdict.overall import Verdict, judge, rejudge
from ..diagnostics.verdict.statements import Answer, choose_statements
from ..effects.covariates import Covariate, find_covariates
from ..effects.dynamics import with_horizons
from ..effects.fragility import Fragility, assess_fragility
from ..effects.group_gaps import widest_pairs
from ..effects.importance import Importance, share_out
from ..effects.marginal import Effect, estimate_effects
from ..effects.predictions import Predictions, predict, scenario_targets
from ..effects.questions import Contrast, Questions, ask, only_adjusted_for, variables_in
from ..effects.scales import Scale, scale_of
from ..effects.steps import Step, interval_for
from ..formula.nodes import Node
from ..inference.coverage.audit import planned_runs, run_audit
from ..inference.estimates import Contrasts, Estimates, Interval
from ..inference.methods import METHODS, choose_methods
from ..inference.recommended import interval_around, narrowed
from ..inference.task import IntervalTask, task_of
from ..inference.term_tests import TermTest, test_terms
from ..inference.withheld import withheld_findings, without_blown_up, without_contrasts
from ..model.families import family_named
from ..model.families.base import Summary
from ..model.fit import Fit, findings_of, fit_model
from ..model.spread import fit_spread
from .jobs import Job


@dataclass(frozen=True)
class Remedy:
    concern: Concern
    run: "Analysis | None"  # None if no change that was tried cures the concern


@dataclass(frozen=True)
class Analysis:
    options: Options
    fit: Fit
    summary: Summary
    scale: Scale
    task: IntervalTask
    estimates: Estimates
    covariates: list[Covariate]
    effects: list[Effect]
    questions: Questions
    answer: Answer
    findings: list[Finding]
    predictions: Predictions | None = None
    importance: Importance | None = None
    beside: Mapping[str, "Analysis"] = field(default_factory=dict)
    least_squares: "Analysis | None" = None  # beside a robust fit
    # A perfect fit has none of these: its residuals are rounding noise.
    terms: Sequence[TermTest] = ()
    fragility: Sequence[Fragility] = ()
    evidence: Evidence | None = None
    verdict: Verdict | None = None
    remedy: Remedy | None = None

    @property
    def claims(self) -> list[Claim]:
        return self.answer.claims

    @property
    def grade(self) -> str:
        return self.verdict.grade if self.verdict else "problem"

    def variables_of(self, claim: Claim) -> list[Covariate]:
        if not claim.contrast:
            return [claim.effect.covariate] if claim.effect else []
        return variables_in(claim.contrast.expression, self.fit, self.covariates)

    def counterpart(self, effect: Effect) -> Interval | None:
        """What this fit makes of the step that another one states, if it has that variable."""
        theirs = effect.covariate
        for own in self.covariates:
            is_same = (own.node, own.column.levels) == (theirs.node, theirs.column.levels)
            is_same &= bool(own.feedback) == bool(theirs.feedback)
            if is_same and {own.horizon, theirs.horizon} != {"immediate", "lasting"}:
                return interval_for(self.fit, self.task, own, effect.step)
        return None

    def contrast(self, contrast: Contrast) -> Interval | None:
        """What this fit makes of another one's contrast, if it has those coefficients."""
        expression = contrast.expression
        if not {*expression.tree.names} <= {one.name for one in self.fit.coefficients}:
            return None
        is_bounded = all(
            interval_around(self.task, *one.on(self.fit)).sign for one in expression.denominators()
        )
        estimate, direction = expression.on(self.fit)
        return (
            interval_around(self.task, estimate - expression.neutral, direction)
            if is_bounded
            else None
        )

    def for_step(self, effect: Effect, step: Step) -> Interval:
        """The effect of another step than its own."""
        is_own = effect.level or step == effect.step
        other = None if is_own else self.counterpart(replace(effect, step=step))
        return other or self.estimates.of(effect.stated)


def analyse(job: Job) -> Analysis:
    analysis = audited(examine(job, in_full=True))
    fit, task, estimates = analysis.fit, analysis.task, analysis.estimates
    beside = {name: _beside(name, other, analysis) for name, other in job.beside.items()}
    stated = [c.effect for c in analysis.claims if c.effect and not c.effect.within]
    return replace(
        analysis,
        beside=beside,
        least_squares=_least_squares(job) if fit.set_aside is not None else None,
        importance=share_out(fit, task, analysis.covariates) if job.options.importance else None,
        fragility=[
            assess_fragility(fit, task, effect, estimates.of(effect.stated))
            for effect in (stated if analysis.verdict else [])
        ],
        findings=[*analysis.findings, *(analysis.verdict.findings if analysis.verdict else [])],
    )


def _least_squares(job: Job) -> Analysis:
    design = replace(job.design, family=family_named("linear"))
    return examine(Job(design, job.unused, job.options.without_questions()))


def _beside(name: str, job: Job, main: Analysis) -> Analysis:
    """It is judged on those of the main model's variables of interest that it has."""
    own = {covariate.name for covariate in find_covariates(job.design)}
    focus, randomised = (
        tuple(covariate.name for covariate in wanted if covariate.name in own)
        for wanted in (main.questions.focus, main.questions.randomised)
    )
    options = replace(job.options.without_questions(), focus=focus, randomised=randomised)
    with concerning(f"--beside {quoted(name)}"):
        return audited(examine(replace(job, options=options), in_full=True))


def examine(job: Job, in_full: bool = False) -> Analysis:
    """The answer and its verdict. Unless `in_full`, by the classical and recommended methods."""
    design, options = job.design, job.options
    fit = fit_model(design)
    covariates = with_horizons(fit, find_covariates(design), options.level)
    summarised = only_adjusted_for(fit, covariates, options)
    quiet = {term for covariate in summarised for term in covariate.terms}
    contrasts = Contrasts(fit, quiet)
    told = [d for d in covariates if all(d is not other for other in summarised)]
    effects, lost = estimate_effects(fit, told, covariates, contrasts)
    lost += [LevelsSummarised(column=covariate.name) for covariate in summarised]
    questions = ask(fit, covariates, contrasts, options)
    asked: dict[Node, list[Effect]] = {covariate.node: [] for covariate in questions.focus or told}
    for effect in effects:
        asked.get(effect.covariate.node, []).append(effect)
    pairs = {node: widest_pairs(fit, own, contrasts) for node, own in asked.items() if own[1:]}
    scenarios = scenario_targets(fit, job.scenarios, contrasts) if job.scenarios else []
    targets = np.array(contrasts.directions), np.array(contrasts.estimates)
    task = task_of(fit, *targets, options.level, options.resamples, options.seed)
    task = replace(task, curved=tuple(one.curved for one in questions.contrasts if one.curved))
    estimates = Estimates(task.estimates, {}, task.geometry.dependence.recommended)
    nested = {term for covariate in covariates if covariate.nesting for term in covariate.terms}
    findings, terms = [*design.findings, *findings_of(fit, nested), *lost], list[TermTest]()
    if not fit.is_perfect:
        methods, skipped = choose_methods(task, options.methods if in_full else ["classical"])
        bounds = {name: METHODS[name].compute(task) for name in methods}
        estimates = replace(estimates, by_method=without_blown_up(bounds, estimates.recommended))
        estimates = _without_unbounded(estimates, questions.contrasts)
        if in_full:
            terms, unpermuted = test_terms(fit, task, not options.methods, quiet)
            findings += [*skipped, *withheld_findings(fit, task, estimates), *unpermuted]
    answer = choose_statements(fit, task, estimates, asked, pairs, terms, questions)
    results = (
        fit.family.summarise(fit),
        scale_of(design),
        task,
        estimates,
        covariates,
        effects,
        questions,
        answer,
    )
    analysis = Analysis(options, fit, *results, findings, terms=terms)
    if not fit.is_perfect:
        evidence = _evidence(analysis, job.unused)
        analysis = replace(analysis, evidence=evidence, verdict=judge(evidence))
    if not job.scenarios:
        return analysis
    spread = analysis.evidence.spread if analysis.evidence else None
    predictions = predict(fit, task, spread, analysis.scale, job.scenarios, scenarios)
    return replace(analysis, predictions=predictions)


def _without_unbounded(estimates: Estimates, contrasts: Sequence[Contrast]) -> Estimates:
    """A ratio whose denominator may be zero can have any size."""
    unbounded = [
        one.target.index
        for one in contrasts
        if one.target and not all(estimates.of(below).sign for below in one.denominators)
    ]
    return replace(estimates, by_method=without_contrasts(estimates.by_method, unbounded))


def _evidence(analysis: Analysis, unused: Mapping[str, Column]) -> Evidence:
    fit, task, claims = analysis.fit, analysis.task, analysis.claims
    stated = narrowed(task, [claim.target for claim in claims])
    widths = np.array([analysis.estimates.of(claim.target).width for claim in claims])
    about = [analysis.variables_of(claim) for claim in claims]
    subjects = [[name for one in own for name in one.node.names] for own in about]
    is_randomised = [bool(own) and all(map(analysis.questions.is_randomised, own)) for own in about]
    assigned = analysis.questions.randomised
    baseline = [one for one in analysis.covariates if not analysis.questions.is_randomised(one)]
    times = times_of(fit.design, unused)
    groupings = list(groupings_of(fit.design, unused, times))
    quantities = [claim.quantity for claim in claims]
    watched = Watched(stated, quantities, widths, subjects, np.array(is_randomised))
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
        fit=fit,
        task=task,
        estimates=analysis.estimates,
        answer=analysis.answer,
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


def audited(analysis: Analysis) -> Analysis:
    """With the coverage audit, if it is wanted, and the verdict in its light."""
    options, evidence, verdict = analysis.options, analysis.evidence, analysis.verdict
    if not (evidence and verdict and options.audit and options.resamples):
        return analysis
    if not planned_runs(analysis.fit):
        is_absorbed = bool(analysis.fit.basis.absorbed and analysis.task.fit)
        return replace(analysis, findings=[*analysis.findings, AuditSkipped(is_absorbed)])
    methods = list(analysis.estimates.by_method)
    audit = run_audit(analysis.fit, analysis.task, evidence.spread, methods)
    estimates = replace(analysis.estimates, coverage=audit.coverage)
    evidence = replace(evidence, audit=audit, estimates=estimates)
    return replace(
        analysis, estimates=estimates, evidence=evidence, verdict=rejudge(verdict, evidence)
    )
