"""Each row may be a cell of a table whose cases an unused column counts.

The sign of it is that every value of the response meets every combination of the predictors
equally often, so that the rows alone show no link at all.
"""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from ...core.arrays import Array
from ...core.options import WeightKind
from ...diagnostics.evidence import Evidence
from ...effects.model import Model
from ...results.quantity import phrase
from ..case import Case
from ..rule import Proposal, refit, unless_tried

TOPIC, PRECEDENCE = "data", 13
MOST_TRIED = 2


class DataTallies(Case, status="allowed", is_noteworthy=True):
    column: str


def find(evidence: Evidence) -> list[Case]:
    design = evidence.design
    crossed = [column.values for column in design.columns.values()]
    if design.rows.weights is not None or len(crossed) < 2 or not _is_full_cross(crossed):
        return []
    counts = (
        (name, column.values)
        for name, column in evidence.unused.items()
        if column.kind == "number" and _could_count(column.values, crossed)
    )
    cases: list[Case] = []
    for name, values in islice(counts, MOST_TRIED):
        proposal = Proposal(
            phrase("weighted_by", column=name), "caution", 0, ("estimate", "width"), name
        )
        weighted = refit(evidence, proposal, partial(_weighted, evidence.model, values))
        cases.append(DataTallies(name, alternatives=[weighted], blind_spot=unless_tried(weighted)))
    return cases


def _is_full_cross(columns: list[Array]) -> bool:
    cells, rows = np.zeros(len(columns[0]), int), len(columns[0])
    count = 1
    for values in columns:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        if (count := count * len(distinct)) > rows:
            return False
        cells = cells * len(distinct) + codes
    return not np.ptp(np.bincount(cells, minlength=count))


def _could_count(values: Array, crossed: list[Array]) -> bool:
    """Whether they are counts, and not one more side of the table or the rows' numbers."""
    is_whole = bool((values >= 0).all() and not (values % 1).any())
    is_numbering = not np.ptp(np.diff(np.sort(values)))
    return is_whole and not is_numbering and not _is_full_cross([*crossed, values])


def _weighted(model: Model, counts: Array) -> Model:
    design = model.fit.design.take(kept := np.flatnonzero(counts))
    rows = replace(
        design.rows, weights=counts[kept], counts=counts[kept], weight_kind=WeightKind.FREQUENCY
    )
    return model.refitted(replace(design, rows=rows), kept)
