"""Copied rows count as fresh evidence, and make every interval too narrow."""

from functools import partial

import numpy as np
import pandas as pd

from ...core.arrays import GOLDEN, Array
from ...design.design import Design
from ...design.weights import FEW_VALUES
from ...diagnostics.evidence import Evidence
from ...results.quantity import phrase
from ..case import Case
from ..rule import Proposal, refit, unless_tried

TOPIC, PRECEDENCE = "data", 11
MANY_COPIES = 0.1  # narrows an interval by about 10%
PROBE = 20_000  # rows


class DataCopies(Case, status="allowed", is_noteworthy=True):
    count: int


def find(evidence: Evidence) -> list[Case]:
    if not len(copies := _copies(evidence.design)):
        return []
    proposal = Proposal(phrase("without_copies"), "problem", watches=("estimate", "width"))
    without = refit(evidence, proposal, partial(evidence.model.without_rows, copies))
    return [DataCopies(len(copies), alternatives=[without], blind_spot=unless_tried(without))]


def _copies(design: Design) -> Array:
    """Rows that repeat an earlier one, if there are many and chance does not explain them."""
    columns, none = [column.values for column in design.columns.values()], np.zeros(0, int)
    distinct = [len(pd.unique(values[:PROBE])) for values in columns]
    is_expected = design.rows.is_series or design.rows.is_split
    if is_expected or len(columns) < 2 or max(distinct) <= FEW_VALUES:
        return none
    finest = columns.pop(int(np.argmax(distinct)))
    if len(pd.unique(finest)) > (1 - MANY_COPIES) * len(finest):
        return none
    rest = pd.util.hash_pandas_object(
        pd.DataFrame(dict(enumerate(columns))), index=False
    ).to_numpy()
    # Rows that tie in the finest column should agree in the others no more than neighbours do.
    order = np.lexsort([np.arange(len(finest)) * GOLDEN % 1, finest])
    is_tied, agrees = np.diff(finest[order]) == 0, rest[order][1:] == rest[order][:-1]
    # Each value counts once, so that a heap of zeros does not decide alone.
    values = np.unique(np.cumsum(~is_tied)[is_tied], return_inverse=True)[1]
    among_ties = np.mean(np.bincount(values, agrees[is_tied]) / np.bincount(values))
    by_chance = np.mean(agrees[~is_tied])
    noise = np.sqrt(max(by_chance * (1 - by_chance), 0.05) / (values.max() + 1))
    if among_ties - by_chance < max(0.4 * (1 - by_chance), 3.5 * noise):
        return none
    cells = pd.DataFrame({"finest": finest, "rest": rest})
    copies = cells.duplicated().to_numpy()
    if clusters := design.rows.clusters:  # copies within a cluster are allowed for
        copies = copies & ~cells.assign(cluster=clusters.values).duplicated().to_numpy()
    return np.flatnonzero(copies) if copies.mean() >= MANY_COPIES else none
