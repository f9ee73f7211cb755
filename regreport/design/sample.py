"""Decides, once, which rows an analysis uses, and accounts for every other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..core.arrays import Array, evenly_spread
from ..core.column import Column
from ..core.errors import InputError, listed, quoted, shortened
from ..core.findings import EncodingGuessed, Finding, RowsDropped, RowsLagged, ZeroWeights
from ..core.options import WeightKind
from ..data.dataset import Dataset
from ..data.table import Reading, Source
from ..formula.nodes import Node, Shifted
from ..results.rows import Members
from .columns.roles import GROUPINGS, headers_of, resolved, role_column

FEWEST_CLUSTERS = 3  # two leave one degree of freedom, and an interval of no use
SOME_LOSS = 0.05  # of the rows: to lose fewer seldom matters
MOST_LEFT_OUT = 20_000  # enough to compare them with the rows used
FEWEST_TIMES = 20  # fewer rows give at most two cosines to measure the variance by


@dataclass(frozen=True)
class Record:
    """What was done to the file, which the R code and --predict must do alike."""

    readings: Mapping[str, Reading]  # by column, without the values
    gone: tuple[int, ...]  # the places under the header that were left out, other than by --where
    condition: Node | None
    period: tuple[str, float] | None = None  # of the lags: what is counted, and how many of it
    periods: Node | None = None  # the part of the condition that the lags look back past


@dataclass(frozen=True)
class Sample:
    """The rows used, in time order if there is one, and how they depend on each other."""

    source: Source
    read: int
    kept: Array  # positions in the dataset
    numbers: Array  # each row's number in the file, from 1
    lost: Mapping[str, int]  # by column; a row may count under several
    incomplete: int  # rows with a missing value
    roles: Mapping[str, str]  # the headers given as cluster, time, weights and id
    findings: tuple[Finding, ...]
    record: Record
    clusters: Column | None = None
    time: Column | None = None
    weights: Array | None = None
    ids: pa.Array | None = None
    weight_kind: WeightKind = WeightKind.PRECISION
    # A row of frequencies is split into several, and each then stands for this many cases.
    counts: Array | None = None  # None if that is always one
    outcomes: Array | None = None  # of each, where the row held both
    mean_weight: float = 1.0  # by which sampling weights were divided
    second_clusters: Column | None = None
    dropped: Array | None = None  # positions of those with a missing value
    is_tallied: bool = False  # each row counts events, which are taken as independent
    panel: Column | None = None  # the units that lags follow, if they were named apart

    def __len__(self) -> int:
        return len(self.kept)

    @property
    def is_split(self) -> bool:
        return self.weight_kind is WeightKind.FREQUENCY

    @property
    def allowed_for(self) -> dict[str, str]:
        """The columns whose part in the data the intervals or the weights cover, and each role."""
        return {name: role for role, name in self.roles.items() if role not in ("id", "panel")}

    @property
    def series_codes(self) -> Array:
        """The series that each row belongs to."""
        units = self.panel or self.clusters
        return units.codes if units else np.zeros(len(self), int)

    @property
    def used(self) -> int:
        """Rows of the file."""
        return len(np.unique(self.kept)) if self.is_split else len(self)

    @property
    def cases(self) -> int:
        return len(self) if self.counts is None else round(self.counts.sum())

    def cases_among(self, chosen: Array) -> int:
        return round(np.sum(chosen * (1 if self.counts is None else self.counts)))

    @property
    def some_dropped(self) -> Array:
        """The positions of the rows with a missing value, or of an even share of very many."""
        if self.dropped is None or not len(self.dropped):
            return np.zeros(0, int)
        return self.dropped[evenly_spread(len(self.dropped), MOST_LEFT_OUT)]

    @property
    def lost_share(self) -> float:
        """The share of the rows that missing values cost."""
        return self.incomplete / (
            self.incomplete + (self.cases if self.outcomes is None else self.used)
        )

    @property
    def effective_size(self) -> float:
        """The number of equally weighted rows that would tell as much (Kish)."""
        return (
            len(self) if self.weights is None else self.weights.sum() ** 2 / np.sum(self.weights**2)
        )

    @property
    def stands_for(self) -> Array | float:
        """The part of a weight that says how many a row represents, not how precise it is."""
        return self.weights if self.weight_kind.counts_cases and self.weights is not None else 1.0

    @property
    def is_series(self) -> bool:
        """Whether the rows are one series. Clusters allow for any dependence within them."""
        return bool(self.time and not self.clusters)

    @property
    def is_independent(self) -> bool:
        return not (self.time or self.clusters)

    def take(self, rows: Array) -> "Sample":
        return replace(
            self,
            kept=self.kept[rows],
            numbers=self.numbers[rows],
            clusters=_clusters_at(self.clusters, rows),
            second_clusters=_clusters_at(self.second_clusters, rows),
            panel=self.panel and self.panel.take(rows),
            time=self.time and self.time.take(rows),
            weights=_at(self.weights, rows),
            counts=_at(self.counts, rows),
            outcomes=_at(self.outcomes, rows),
            ids=None if self.ids is None else self.ids.take(rows),
        )

    def name(self, row: int) -> str:
        label = self.ids[int(row)].as_py() if self.ids is not None else None
        return shortened(label.strip()) if label else str(self.numbers[row])

    def unit_names(self, units: Array) -> list[str]:
        return [
            shortened(self.clusters.levels[unit]) if self.clusters else self.name(unit)
            for unit in units
        ]

    def named_rows(self, rows: Array) -> Members:
        names = list(dict.fromkeys(map(self.name, rows)))
        return Members(names, len(rows), "row" if self.ids is None else "")

    def named_units(self, units: Array) -> Members:
        """The clusters if there are any, and else the rows."""
        if self.clusters:
            return Members(self.unit_names(units), len(units), "cluster")
        return replace(self.named_rows(units), are_cases=self.is_split)


def _clusters_at(clusters: Column | None, rows: Array) -> Column | None:
    taken = clusters and clusters.take(rows)
    return taken and taken.with_levels(taken.present_levels())


def _at(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]


def choose_sample(
    data: Dataset,
    typed_roles: Mapping[str, str],
    all_gaps: Iterable[Mapping[str, Array]],
    used: Sequence[tuple[str, bool]],
) -> Sample:
    """`all_gaps` marks the rows that each column costs; `used` says how each column was read."""
    roles = resolved(data, typed_roles)
    structure = {role: role_column(data, role, roles[role]) for role in roles if role != "id"}
    read = [
        (name, role in GROUPINGS)
        for role in structure
        for name in headers_of(data, role, roles[role])
    ]
    unknown = {name: data.reading(name, how).column.missing[data.rows] for name, how in read}
    gaps: dict[str, Array] = {}
    for some in (*all_gaps, unknown):
        gaps |= {name: gaps.get(name, False) | gap for name, gap in some.items()}
    complete = ~np.any([np.zeros(len(data.rows), bool), *gaps.values()], axis=0)
    lost = {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}
    asked = dict.fromkeys([*used, *read])
    condition, tested = data.condition or (None, {})
    findings = [*data.table.findings]
    readings: dict[str, Reading] = {}
    for name, reading in [
        *((name, data.reading(name, how)) for name, how in asked),
        *tested.items(),
    ]:
        findings += [finding for finding in reading.findings if finding not in findings]
        readings.setdefault(name, reading.without_values())
    findings += _guessed_encoding(data, readings)
    numbers = data.numbers
    # A series has no value before its start, and that says nothing about the rows.
    lags = [name for name in lost if isinstance(name, Shifted)]
    lost = {name: count for name, count in lost.items() if name not in lags}
    dropped = np.flatnonzero(np.any([gaps[name] for name in lost], axis=0))
    incomplete = len(dropped)
    if unreached := int(np.sum(~complete)) - incomplete:
        findings.append(RowsLagged(unreached, lags))
    if incomplete:
        findings.append(RowsDropped(incomplete, incomplete / len(complete), lost))
    if "weights" in structure:
        weightless = complete & (structure["weights"].values == 0)
        _refuse_bad_weights(roles["weights"], structure["weights"].values, complete, numbers)
        if weightless.any():
            findings.append(ZeroWeights(column=roles["weights"], count=weightless.sum()))
        complete &= ~weightless
    kept = np.flatnonzero(complete)
    if not len(kept):
        named = [*lost, *lags]
        cause = f"Values are missing in {listed(named)}." if named else "Every weight is zero."
        if data.source.kind == "workbook" and len(complete) in lost.values():
            cause += (
                " If the cells hold formulas, the workbook was never calculated: open it in a "
                "spreadsheet and save it."
            )
        raise InputError(f"No row can be used. {cause}")
    if "time" in structure:
        order = ("time", "panel" if "panel" in structure else "cluster")
        keys = [structure[role].values[kept] for role in order if role in structure]
        kept = kept[np.lexsort(keys)]
    taken = {role: column.take(kept) for role, column in structure.items()}
    if "panel" in taken and not data.options.cluster:  # the units are the clusters only by default
        if (count := len(taken["panel"].present_levels())) == 1:
            del taken["cluster"], roles["cluster"]
        elif count < FEWEST_CLUSTERS:
            raise InputError(
                f"{quoted(roles['panel'])} gives {count} series, which are too few to cluster. "
                "Fit each apart: give that column as --by too."
            )
    if "cluster" in taken:
        taken |= {r: checked_clusters(roles[r], taken[r]) for r in taken if r.endswith("cluster")}
        if "second_cluster" in taken:
            refuse_nested(roles, taken["cluster"], taken["second_cluster"])
    elif "time" in taken:
        check_series(roles["time"], taken["time"])
    return Sample(
        data.source,
        len(data.rows) + data.passed_over,
        kept,
        numbers[kept],
        lost,
        incomplete,
        roles,
        tuple(findings),
        Record(readings, data.table.gone, condition),
        taken.get("cluster"),
        taken.get("time"),
        taken["weights"].values if "weights" in taken else None,
        data.cell_texts(roles["id"], data.rows[kept]) if "id" in roles else None,
        second_clusters=taken.get("second_cluster"),
        dropped=dropped,
        panel=taken.get("panel"),
    )


def _guessed_encoding(data: Dataset, readings: Mapping[str, Reading]) -> list[Finding]:
    """A few accented names are little to go on, so the analyst is shown one."""
    encoding = data.source.encoding
    if data.options.encoding or not encoding or encoding.lower().startswith("utf"):
        return []
    names = (
        text for name, one in readings.items() for text in (*one.column.levels, one.unit, name)
    )
    example = next((name for name in names if not name.isascii()), None)
    return [EncodingGuessed(encoding=encoding, example=example)] if example else []


def _refuse_bad_weights(name: str, weights: Array, complete: Array, numbers: Array) -> None:
    if (negative := complete & (weights < 0)).any():
        row = negative.argmax()
        raise InputError(
            f"Weights cannot be negative, and {quoted(name)} is {weights[row]:g} in row "
            f"{numbers[row]}."
        )


def checked_clusters(name: str, clusters: Column) -> Column:
    clusters = clusters.with_levels(clusters.present_levels())
    if (count := len(clusters.levels)) < FEWEST_CLUSTERS:
        raise InputError(
            f"{quoted(name)} gives {count} cluster{'s' if count > 1 else ''}, and an interval "
            f"needs at least {FEWEST_CLUSTERS}. Cluster by a finer column, or add this one to "
            "the formula and draw conclusions about these groups only."
        )
    return clusters


def refuse_nested(roles: Mapping[str, str], one: Column, other: Column) -> None:
    cells = len(np.unique(one.codes * len(other.levels) + other.codes))
    names = (roles["cluster"], roles["second_cluster"])
    for inner, (name, outer) in ((one, names), (other, names[::-1])):
        if cells == len(inner.levels):
            raise InputError(
                f"Each {quoted(name)} lies within one {quoted(outer)}, so they do not cross. "
                f"Cluster by {quoted(outer)} alone, which allows for both."
            )


def check_series(name: str, time: Column) -> None:
    if (repeats := np.diff(time.values) == 0).any():
        raise InputError(
            f"{quoted(name)} has {time.show(time.values[repeats.argmax()])} more than once, so the "
            "rows are not one series. If they are several (firms, people), name that column "
            "with --cluster."
        )
    if len(time.values) < FEWEST_TIMES:
        raise InputError(
            f"--time needs at least {FEWEST_TIMES} rows to measure serial correlation, and "
            f"{quoted(name)} gives {len(time.values)}. Leave it out, and treat the intervals as "
            "too narrow."
        )
