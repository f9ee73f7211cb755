"""Which kind of dependence a sample has."""

from ...core.options import WeightKind
from ...design.sample import Sample
from .base import Dependence
from .clusters import Clusters
from .independent import Counted, Independent, Sampled, Tallied
from .series import Series
from .two_way import TwoWay


def dependence_of(rows: Sample) -> Dependence:
    if rows.clusters and rows.second_clusters:
        return TwoWay(len(rows), rows.clusters.codes, rows.second_clusters.codes)
    if rows.clusters:
        return Clusters.of(rows.clusters.codes)
    if rows.is_series:
        return Series(len(rows))
    if rows.is_tallied:
        return Tallied(len(rows))
    if rows.counts is not None:
        return Counted(len(rows), rows.counts)
    if rows.weight_kind is WeightKind.SAMPLING and rows.weights is not None:
        return Sampled(len(rows), rows.weights)
    return Independent(len(rows))
