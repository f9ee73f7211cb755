"""The run that a report advises: in words, as a command, and in the JSON."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from markupsafe import Markup

from ..core.options import Options
from ..formula.nodes import Node
from ..formula.terms import term_name
from ..workflows.fit import Analysis
from .repeat import changed_options, command_line
from .sentences import sentence
from .view import FitView
from .wording import series


def _options(first: Analysis, run: Analysis) -> Options:
    """Without the scenarios if they lack a column of the remedy, or hold a 0 that it logs."""
    design, scenarios = run.fit.design, first.predictions.columns if first.predictions else {}
    fits = all(
        {*node.names} <= scenarios.keys()
        and np.isfinite(design.evaluator(scenarios)(node).values).all()
        for node in design.formula.variables
    )
    return run.options if fits else _without_scenarios(run)


def _without_scenarios(run: Analysis) -> Options:
    return replace(run.options, predict=None, id=run.fit.design.rows.roles.get("id"))


def remedy_command(analysis: Analysis, folders: bool = False) -> str:
    if not (run := analysis.remedy and analysis.remedy.run):
        return ""
    design, options = run.fit.design, _options(analysis, run)
    return command_line("fit", design.formula.text, options, design.rows.source, folders)


def _columns(nodes: Sequence[Node]) -> list[str]:
    return list(dict.fromkeys(name for node in nodes for name in node.names))


def remedy_text(v: FitView) -> Markup:
    """What was changed, and the statement that the concern was about, as it then reads."""
    if not (remedy := v.analysis.remedy):
        return Markup()
    if not ((run := remedy.run) and run.verdict):
        return v.say("no_remedy")
    before, after, formula = v.analysis.options, run.options, run.fit.design.formula
    old, new = ([(one.response,), *one.terms] for one in (v.design.formula, formula))
    removed, fresh = [t for t in old if t not in new], [t for t in new if t not in old]
    instead = [term for term in fresh if any(_columns(term) == _columns(t) for t in removed)]
    claim = remedy.concern.facts.get("claim")
    about = [claim.effect.covariate.node] if claim and claim.effect else []
    wanted = [*_columns([*about, *chain(*fresh)]), *formula.names]

    def place(names: tuple[str, ...]) -> int:
        return min((wanted.index(name) for name in names), default=len(wanted))

    lead = min(
        run.answer.statements, key=lambda s: place(s.covariate.node.names if s.covariate else ())
    )
    facts = {
        role: getattr(after, role) if getattr(after, role) != getattr(before, role) else None
        for role in ("cluster", "time", "family")
    }
    facts["cluster"] = series(facts["cluster"] or ())
    return v.say(
        "remedy",
        added=[term_name(term) for term in fresh if term not in instead],
        removed=list(map(term_name, removed)),
        instead=list(map(term_name, instead)),
        intercept=formula.intercept and not v.design.formula.intercept,
        codes=after.missing[len(before.missing) :],
        dropped=["--contrast"] * (after.contrast != before.contrast)
        + ["--importance"] * (after.importance != before.importance),
        verdict=run.verdict,
        answer=sentence(FitView(run, v.words), lead),
        **facts,
    )


def remedy_json(analysis: Analysis) -> dict[str, Any] | None:
    if not ((run := analysis.remedy and analysis.remedy.run) and run.verdict):
        return None
    return {
        "formula": run.fit.design.formula.text,
        "options": changed_options("fit", _without_scenarios(run)),
        "verdict": run.verdict.grade,
    }
