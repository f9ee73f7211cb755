"""The methods, and how to repeat the run."""

from collections.abc import Iterator

import numpy as np

from ...results.quantity import Phrase, phrase
from ..document import Block, Paragraph
from ..export.repeat import repeat_blocks
from ..text.view import FitView
from .results import shows_terms


def appendix_section(v: FitView) -> list[Block]:
    results = v.results
    again = repeat_blocks(
        v.words, "fit", results.formula.text, results.options, results.rows.source
    )
    return [Paragraph(v.tell(_methods(v))), *again]


def _methods(v: FitView) -> Iterator[Phrase]:
    results = v.results
    is_weighted = bool(results.options.weights) and not results.rows.is_split
    factors = any(term.has_factor for term in results.terms)
    yield phrase("methods_paragraph", formula=v.formula, is_weighted=is_weighted, factors=factors)
    if results.imputation:
        yield phrase("imputation_method", count=results.imputation.count)
    if results.checks:
        yield phrase("interval_method", method=results.method)
    if results.options.event_study:
        yield phrase("event_study_method")
    if results.forecast:
        yield phrase("forecast_method")
    if v.is_solved:
        yield phrase("solving_method")
    if shows_terms(v):
        yield phrase(
            "joint_method", permuted=any(np.isfinite(t.p_permutation) for t in results.tests)
        )
    if results.is_resampled:
        yield phrase("bootstrap_method", resamples=results.options.resamples, block=results.block)
    together = any(claim.widening > 1 for claim in results.claims)
    yield phrase("multiplicity", picked=results.is_picked, together=together)
