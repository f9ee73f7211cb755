"""The run that a report advises: what it changes, and its answer."""

from collections.abc import Sequence
from itertools import chain

from markupsafe import Markup

from ...formula.nodes import Node
from ...formula.terms import term_name
from ...results.estimands import Change
from ...results.fit import Remedy
from ...results.quantity import Quantity, Said, phrase
from .view import FitView
from .wording import series


def _columns(nodes: Sequence[Node]) -> list[str]:
    return list(dict.fromkeys(name for node in nodes for name in node.names))


def _moved(quantity: Quantity) -> tuple[str, ...]:
    return quantity.estimand.variable.node.names if isinstance(quantity.estimand, Change) else ()


def remedy_text(v: FitView, remedy: Remedy) -> Markup:
    """What was changed, and the statement that the concern was about, as it then reads."""
    run, largest = remedy.run, remedy.concern.largest_move
    before, after, formula = v.results.options, run.options, run.formula
    old, new = ([(one.response,), *one.terms] for one in (v.results.formula, formula))
    removed, fresh = [t for t in old if t not in new], [t for t in new if t not in old]
    instead = [term for term in fresh if any(_columns(term) == _columns(t) for t in removed)]
    moved = largest[1].stated if largest else None
    wanted = [*(_moved(moved) if moved else ()), *_columns([*chain(*fresh)]), *formula.names]

    def place(said: Said) -> int:
        if moved and moved.estimand in said.subjects:
            return -1
        return min(
            (wanted.index(n) for one in said.quantities for n in _moved(one)), default=len(wanted)
        )

    lead = min((said for said in run.statements if said.subjects), key=place)
    remaining = run.verdict.raised if run.verdict else []
    is_one_of_several = v.results.verdict and len(v.results.verdict.raised) > 1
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
        impute=after.impute and not before.impute,
        event_study=after.event_study != before.event_study,
        codes=after.missing[len(before.missing) :],
        offsets=[str(one) for one in formula.offsets if one not in v.results.formula.offsets],
        outcome=phrase(
            "remedy_outcome",
            clears=remedy.clears,
            grade=run.grade,
            topic=remedy.concern.topic if is_one_of_several else "",
            remaining=remaining[0].topic if remaining else "",
        ),
        answer=FitView(run, v.words).tell(lead.phrases[:1] if run.event_study else lead.phrases),
        **facts,
    )
