"""The run that a report advises: what it changes, and its answer."""

from collections.abc import Sequence
from itertools import chain

from markupsafe import Markup

from ...formula.nodes import Node
from ...formula.terms import term_name
from ...results.estimands import Change
from ...results.quantity import Quantity, Said
from .view import FitView
from .wording import series


def _columns(nodes: Sequence[Node]) -> list[str]:
    return list(dict.fromkeys(name for node in nodes for name in node.names))


def _moved(quantity: Quantity) -> tuple[str, ...]:
    return quantity.estimand.variable.node.names if isinstance(quantity.estimand, Change) else ()


def remedy_text(v: FitView) -> Markup:
    """What was changed, and the statement that the concern was about, as it then reads."""
    if not (remedy := v.results.remedy):
        return Markup()
    if not ((run := remedy.run) and run.verdict):
        return v.say("no_remedy")
    before, after, formula = v.results.options, run.options, run.formula
    old, new = ([(one.response,), *one.terms] for one in (v.results.formula, formula))
    removed, fresh = [t for t in old if t not in new], [t for t in new if t not in old]
    instead = [term for term in fresh if any(_columns(term) == _columns(t) for t in removed)]
    claim = remedy.concern.facts.get("claim")
    wanted = [*(_moved(claim) if claim else ()), *_columns([*chain(*fresh)]), *formula.names]

    def place(said: Said) -> int:
        return min(map(wanted.index, _moved(said.quantities[0])), default=len(wanted))

    lead = min((said for said in run.statements if said.quantities), key=place)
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
        intercept=formula.intercept and not v.results.formula.intercept,
        codes=after.missing[len(before.missing) :],
        dropped=[
            f"--{n}" for n in ("contrast", "importance") if getattr(after, n) != getattr(before, n)
        ],
        grade=run.grade,
        remaining=run.verdict.ranked[0].topic if run.verdict.ranked[0].is_raised else "",
        answer=FitView(run, v.words).tell(lead.phrases),
        **facts,
    )
