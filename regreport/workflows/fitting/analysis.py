"""From a design to its answer and its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...answers.choice import Answer, choose_statements
from ...answers.estimation import Estimation
from ...concerns.weighing import judge
from ...core.errors import InputError, concerning, quoted
from ...core.findings import AuditSkipped
from ...core.options import Options
from ...diagnostics.evidence import Evidence
from ...effects.covariates import find_covariates
from ...effects.fragility import assess_fragility
from ...effects.importance import share_out
from ...effects.predictions import predict
from ...effects.questions import steps_kept
from ...effects.solving import solve
from ...imputation.chains import Completion
from ...inference.coverage.audit import planned_runs, run_audit
from ...model.families.base import family_named
from ...model.fit import Fit
from ...model.spread import fit_spread
from ...periods.forecast import forecast
from ...results.estimands import Change
from ...results.periods import Forecast
from ...results.questions import Fragility, Importance, Predictions
from ...results.verdict import Grade, Verdict
from .estimating import estimate
from .jobs import Job


@dataclass(frozen=True)
class Analysis:
    """A fit with its answer and its verdict."""

    estimation: Estimation
    answer: Answer
    predictions: Predictions | None = None
    importance: Importance | None = None
    beside: Mapping[str, "Analysis"] = field(default_factory=dict)
    least_squares: "Analysis | None" = None  # beside a robust fit
    completion: Completion | None = None
    forecast: Forecast | None = None
    # A perfect fit has none of these: its residuals are rounding noise.
    fragility: Sequence[Fragility] = ()
    evidence: Evidence | None = None
    verdict: Verdict | None = None

    @property
    def fit(self) -> Fit:
        return self.estimation.fit

    @property
    def options(self) -> Options:
        return self.estimation.options

    @property
    def grade(self) -> Grade:
        return self.verdict.grade if self.verdict else "problem"


def analyse(job: Job) -> Analysis:
    analysis = audited(examine(job, in_full=True))
    model, task = analysis.estimation.model, analysis.estimation.task
    estimates, claims = analysis.estimation.estimates, analysis.answer.claims
    overall = [c for c in claims if type(c.estimand) is Change and not c.estimand.within]
    return replace(
        analysis,
        beside={name: _beside(name, other, analysis) for name, other in job.beside.items()},
        completion=job.completion,
        least_squares=_least_squares(job) if model.fit.set_aside is not None else None,
        importance=share_out(model.fit, task, model.covariates) if job.options.importance else None,
        fragility=[
            assess_fragility(model, task, claim, claim.quantity(estimates))
            for claim in (overall if analysis.verdict and not model.fit.completed else [])
        ],
    )


def _least_squares(job: Job) -> Analysis:
    design = replace(job.design, family=family_named("linear"))
    options = job.options.without_questions()
    return examine(Job(design, job.unused, job.unused_left_out, options, completion=job.completion))


def _beside(name: str, job: Job, main: Analysis) -> Analysis:
    """It is judged on those of the main model's variables of interest that it has."""
    names = {covariate.name for covariate in find_covariates(job.design)}
    shared = [one for one in main.estimation.model.covariates if one.name in names]
    focus = tuple(one.name for one in main.estimation.questions.focus if one.name in names)
    randomised = tuple(one.name for one in shared if one.is_randomised)
    options = replace(job.options.without_questions(), focus=focus, randomised=randomised)
    options = replace(options, step=steps_kept(options, job.design))
    with concerning(f"--beside {quoted(name)}"):
        return audited(examine(replace(job, options=options), in_full=True))


def examine(job: Job, in_full: bool = False) -> Analysis:
    """The answer and its verdict. Unless `in_full`, by the classical and recommended methods."""
    estimation = estimate(job, in_full)
    fit, answer, spread, predictions = estimation.fit, choose_statements(estimation), None, None
    if fit.family.has_dispersion and not fit.is_perfect:
        spread = fit_spread(fit, fit.geometry.dependence.rows_per_independent_row(fit.residuals))
    ahead = None
    if job.scenarios and job.scenarios.horizons is not None:
        ahead = forecast(fit, estimation.model.scale, job.scenarios, job.options)
    elif job.scenarios and job.options.solve_for:
        predictions = solve(estimation.model, estimation.task, spread, job.scenarios)
    elif job.scenarios:
        predictions = predict(fit, estimation.task, spread, estimation.model.scale, job.scenarios)
    analysis = Analysis(
        estimation, answer, ahead.predictions if ahead else predictions, forecast=ahead
    )
    if fit.is_perfect:
        return analysis
    found = (job.unused, job.unused_left_out, spread, predictions, in_full)
    evidence = Evidence(estimation, answer, *found, other=_other(job), forecast=ahead)
    return replace(analysis, evidence=evidence, verdict=judge(evidence))


def _other(job: Job) -> Estimation | None:
    try:
        return estimate(job.other, in_full=False) if job.other else None
    except InputError:  # too few rows are complete, or they separate
        return None


def audited(analysis: Analysis) -> Analysis:
    """The same with the coverage audit, if it is wanted, and the verdict in its light."""
    estimation, evidence, verdict = analysis.estimation, analysis.evidence, analysis.verdict
    options = analysis.options
    if not (evidence and verdict and options.audit and options.resamples) or options.event_study:
        return analysis
    fit, task = estimation.fit, estimation.task
    if fit.completed or not planned_runs(fit):
        skipped = AuditSkipped(bool(fit.basis.absorbed and task.fit), bool(fit.completed))
        findings = [*estimation.findings, skipped]
        return replace(analysis, estimation=replace(estimation, findings=findings))
    audit = run_audit(fit, task, evidence.spread, list(estimation.estimates.by_method))
    estimates = replace(estimation.estimates, coverage=audit.coverage)
    estimation = replace(estimation, estimates=estimates)
    evidence = evidence.with_audit(estimation, audit)
    return replace(analysis, estimation=estimation, evidence=evidence, verdict=judge(evidence))
