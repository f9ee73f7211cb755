"""Sets each column's imputed values beside its observed ones."""

import numpy as np

from ..results.imputation import ImputedColumn
from .chains import Completion

BINS = 12


def imputed_columns(completion: Completion) -> list[ImputedColumn]:
    """The columns with the most gaps come first."""
    found = [_imputed_column(completion, name) for name in completion.sources]
    return sorted(found, key=lambda one: -one.count)


def _imputed_column(completion: Completion, name: str) -> ImputedColumn:
    source = completion.sources[name]
    column, donors = source.column, np.concatenate([drawn[name] for drawn in completion.donors])
    observed, imputed = column.values[source.known], column.values[donors]
    distinct = np.unique(observed)
    if column.is_categorical or len(distinct) <= BINS:
        levels, edges = list(map(column.show, distinct)), np.append(distinct, np.inf)
    else:
        low, high = np.quantile(observed, [0.005, 0.995])
        levels, edges = [], np.linspace(low, high if high > low else distinct[-1], BINS + 1)
    shares = (
        np.histogram(x.clip(edges[0], edges[-1]), edges)[0] / len(x) for x in (observed, imputed)
    )
    means = None if column.is_categorical else (observed.mean(), imputed.mean())
    count = int(source.is_gap.sum())
    return ImputedColumn(
        name, count, levels, edges, next(shares), next(shares), means, column.kind == "date"
    )
