"""Whether the model has the right shape."""

from contextlib import suppress

import numpy as np

from ...core.arrays import standardised
from ...core.errors import InputError
from ...core.options import WeightKind
from ...design.design import Design
from ...inference.task import task_of
from ...model.fit import Fit
from ...model.fitting import fit_model
from ..checks.form import Form, MissingTerm, assess_form
from .evidence import FEW_DF, Evidence, Ruling


def linearity(evidence: Evidence) -> Ruling:
    if evidence.fit.family.has_identity_link and has_exposure(evidence.fit.design):
        return "exposure", "problem", {}
    case, status, facts = _shape(evidence, evidence.fit, evidence.form)
    measures = evidence.influence
    far_out = measures.top_rows[:3][measures.cooks_distance[measures.top_rows[:3]] > 1]
    if status in ("caution", "problem") and len(far_out):
        # A curve that one or two rows make is a fault of those rows.
        with suppress(InputError):
            others = np.delete(np.arange(evidence.fit.rows), far_out)
            fit = fit_model(evidence.fit.design.take(others), is_refit=True)
            geometry = task_of(fit, fit.basis.back, fit.estimates, 0.95, 0, 0).geometry
            if fit.is_perfect or _shape(evidence, fit, assess_form(fit, geometry))[1] == "pass":
                names = [evidence.fit.design.rows.name(row) for row in np.sort(far_out)]
                return "far_rows", "unchecked", facts | {"names": names}
    return case, status, facts


def has_exposure(design: Design) -> bool:
    """Whether a count that is not logged has a logarithm as its offset."""
    is_count = (
        design.formula.response.kind == "name"
        and (design.y >= 0).all()
        and not (design.y % 1).any()
    )
    return bool(is_count) and any(offset.bare.is_call("log") for offset in design.formula.offsets)


def _shape(evidence: Evidence, fit: Fit, form: Form) -> Ruling:
    sign = form.evidence
    if sign is None:
        parts = [part for term in fit.design.encoder.terms for part in term]
        has_shape = fit.df < 4 or not all(part.categorical for part in parts)
        means = np.unique(standardised(fit.predictor)[:5000].round(9))
        is_free = not has_shape or len(means) <= fit.rank < fit.df
        return ("free", "pass", {}) if is_free else ("untested", "unchecked", {})
    facts = {"sign": sign, "is_faint": sign.p_value >= 0.5}

    def size(addition: MissingTerm) -> float:
        # A yes/no outcome is mostly noise, so the shift in log odds counts: doubled odds make 0.1.
        return addition.share if fit.family.has_dispersion else addition.largest_shift / 7

    # Where the rows turn out to be related, the test has assumed too much to be sure.
    is_sure = not evidence.suspicion or evidence.suspicion.kind == "pairs"
    if sign.p_value < 0.01 and size(sign) >= 0.10 and is_sure:
        return "wrong", "problem", facts
    if sign.p_value < 0.03 and size(sign) >= 0.03:
        return "likely", "caution", facts
    # The classical test is far too eager on counts that scatter unevenly, or under survey weights.
    is_even = (
        not fit.family.is_multiplicative and fit.design.rows.weight_kind is not WeightKind.SAMPLING
    )
    for other in filter(None, (form.best, form.bend) if is_even else ()):
        if other.classical_p < 0.001 and size(other) >= 0.10:
            return "doubtful", "caution", facts | {"sign": other}
    unconfirmed = (t for t in (form.best, form.bend) if t and not t.is_confirmable)
    if fit.df < FEW_DF or any(term.classical_p < 0.05 for term in unconfirmed):
        return "untested", "unchecked", facts
    return ("slight" if sign.p_value < 0.03 else "fine"), "pass", facts
