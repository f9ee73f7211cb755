"""The checks' measurements, as the report gives them."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..core.options import PAIRS
from ..inference.coverage.audit import INNER_RESAMPLES
from ..model.fit import Fit
from ..results.checks import AuditFacts, Checks, InfluenceSummary, InfluentialRow
from .evidence import Evidence
from .influence import Influence
from .left_out import meaning_of
from .tests import SHAPIRO_ROWS

LISTED_ROWS = 3


def checks_of(evidence: Evidence) -> Checks:
    fit, influence, sign = evidence.fit, evidence.influence, evidence.form.evidence
    names = [coefficient.name for coefficient in fit.coefficients]
    summary = InfluenceSummary(
        influence.cooks_distance.max(),
        fit.leverage.max(),
        np.abs(influence.studentized).max(),
        influence.outlier_p,
        dict(zip(names, influence.max_dfbetas, strict=True)),
    )
    return Checks(
        tests=evidence.checks,
        missing_term_p=sign.p_value if sign else None,
        skips_shapiro=fit.cases > SHAPIRO_ROWS and "shapiro_wilk" in fit.family.checks,
        influence=summary,
        influential_rows=list(islice(_influential_rows(fit, influence), LISTED_ROWS)),
        inflation=evidence.inflation,
        dispersion=None if fit.family.has_dispersion or fit.sigma == 1 else fit.sigma**2,
        discrimination=evidence.classification.discrimination if evidence.classification else None,
        balances=evidence.balances,
        left_out=evidence.left_out.differences if evidence.left_out else None,
        left_out_meaning=meaning_of(evidence.left_out),
        audit=_audit(evidence),
    )


def _influential_rows(fit: Fit, influence: Influence) -> Iterator[InfluentialRow]:
    for row, dfbetas in zip(influence.top_rows, influence.top_dfbetas, strict=True):
        most = int(np.abs(dfbetas).argmax())
        sizes = (fit.leverage[row], influence.studentized[row], influence.cooks_distance[row])
        yield InfluentialRow(
            fit.design.rows.name(row), *sizes, dfbetas[most], fit.coefficients[most].label
        )


def _audit(evidence: Evidence) -> AuditFacts | None:
    if not (audit := evidence.audit):
        return None
    sources = [shape.source for shape in evidence.spread.shapes] if evidence.spread else []
    is_resampled = any(name in audit.coverage for name in PAIRS)
    return AuditFacts(audit.runs, sources, INNER_RESAMPLES if is_resampled else 0)
