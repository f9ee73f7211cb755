"""Puts page one's statements in order, and says what they rest on."""

from collections.abc import Iterator, Mapping, Sequence

from ..core.options import WeightKind
from ..results.estimands import Combination
from ..results.quantity import Phrase, phrase
from .choice import Answer
from .contrast import ContrastStatement, LostContrast
from .estimation import Estimation
from .importance import ImportanceStatement
from .models import (
    Beside,
    ContrastAcrossModels,
    EffectAcrossModels,
    UnlikeModels,
    has_same_response,
)
from .others import LostComparisons, LostVariables, OtherVariables
from .statement import Statement
from .subgroups import SubgroupsStatement


def in_order(
    estimation: Estimation,
    answer: Answer,
    leads: Sequence[Statement],
    models: Mapping[str, Beside],
) -> Iterator[Statement]:
    """Contrasts and comparisons, then the `leads` such as predictions, then the variables."""
    questions = estimation.questions
    stated = {claim.estimand for claim in answer.claims}
    yield from (LostContrast(one) for one in questions.contrasts if one.estimand not in stated)
    yield from (LostComparisons(one) for one in questions.comparisons if one.lost and one.is_asked)
    followed = zip(answer.statements, _across_models(estimation, answer, models), strict=True)
    told: dict[bool, list[Statement]] = {True: [], False: []}
    for statement, across in followed:
        told[statement.is_asked] += filter(None, (statement, across))
    # Importance is an aside where some variables are in focus.
    aside = [one for one in leads if isinstance(one, ImportanceStatement) and questions.focus]
    yield from (*told[True], *leads[: len(leads) - len(aside)], *told[False], *aside)
    if answer.unstated:
        yield OtherVariables(answer.unstated)
    if answer.lost:
        yield LostVariables(answer.lost)


def _across_models(
    estimation: Estimation, answer: Answer, models: Mapping[str, Beside]
) -> list[Statement | None]:
    """What follows each statement: every contrast is compared, and the first effect that can be."""
    found: list[Statement | None] = []
    for statement in answer.statements:
        if isinstance(statement, ContrastStatement):
            found.append(ContrastAcrossModels.of(statement.contrast, models, estimation.model))
        elif any(isinstance(one, EffectAcrossModels) for one in found):
            found.append(None)
        else:
            found.append(EffectAcrossModels.of(statement, models, estimation))
    if models and not any(found):
        is_alike = any(has_same_response(one.model, estimation.model) for one in models.values())
        found[-1] = UnlikeModels(list(models), not is_alike)
    return found


def scope_of(estimation: Estimation, answer: Answer) -> list[Phrase]:
    """What the statements are adjusted for, and what they do not show."""
    design, covariates = estimation.fit.design, estimation.model.covariates
    stated = [covariate for claim in answer.claims for covariate in claim.about]
    named = {one.node for one in stated} | {
        s.covariate.node for s in answer.unstated if s.covariate
    }
    named |= {s.by.node for s in answer.statements if isinstance(s, SubgroupsStatement)}
    imputed = [phrase("scope_imputed")] if design.gaps else []
    if not (named or estimation.scenarios or estimation.options.solve_for):
        return imputed
    rows, kind = design.rows, design.rows.weight_kind
    adjusted = [one.node for one in covariates if one.node not in {*named, *answer.lost}]
    causes = list(dict.fromkeys(one.node for one in stated if one.is_randomised))
    stops_short = any(isinstance(claim.estimand, Combination) for claim in answer.claims)
    stops_short |= any(one.horizon == "immediate" for one in stated)
    is_weighted = rows.weights is not None and kind in (WeightKind.PRECISION, WeightKind.SAMPLING)
    notes = [
        (answer.unstated, phrase("scope_picked", examined=answer.examined)),
        (any(claim.widening > 1 for claim in answer.claims), phrase("scope_together")),
        (not named and covariates, phrase("scope_inputs", inputs=adjusted)),
        (named and (adjusted or covariates[1:]), phrase("scope_adjusted", adjusted_for=adjusted)),
        (design.absorbed, phrase("scope_absorbed")),
        (rows.record.condition, phrase("scope_condition", condition=rows.record.condition)),
        (is_weighted, phrase("scope_weighted")),
        (
            stops_short and design.earlier_responses,
            phrase("scope_carried", column=design.formula.response.sources[0]),
        ),
        (estimation.fit.set_aside is not None, phrase("scope_typical")),
        (not rows.is_independent, phrase("scope_related")),
        (causes, phrase("scope_causes", causes=causes)),
        (
            not all(one.is_randomised for one in stated)
            and not (estimation.policy and not answer.claims[1:]),
            phrase("scope_associations", others=bool(causes)),
        ),
    ]
    return [note for applies, note in notes if applies] + imputed
