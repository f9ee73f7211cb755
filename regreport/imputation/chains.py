"""Chained equations: each incomplete column in turn is drawn afresh, given all the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.options import WeightKind
from ..core.streams import stream
from ..core.threads import in_threads
from ..design.design import Design
from ..design.gaps import refuse_unimputable
from ..design.memory import refuse_beyond_memory
from .draws import LevelModel, matched
from .helpers import choose_helpers
from .sources import Source, groupings, joint_terms, model_sources, standard_block

CHAINS = 4  # whatever the cores
FEWEST_SETS, SETS_IF_ALL_HAVE_GAPS = 20, 48
WARM_UP = 5  # rounds before a chain's first set
HEAVY = 0.2  # of a column's values: with more missing, a chain forgets its past more slowly
MOST_PRODUCTS = 100
SETS_IN_ONE_FIT = 6  # so many completed sets take as much memory as a whole run without them


@dataclass(frozen=True)
class Completion:
    """The completed sets."""

    sources: Mapping[str, Source]  # the models' columns that have gaps
    donors: Sequence[Mapping[str, Array]]  # for each set and column, the row that fills each gap
    helpers: Sequence[str]

    def columns(self, index: int) -> dict[str, Column]:
        drawn = self.donors[index]
        return {name: _filled(source, drawn[name]) for name, source in self.sources.items()}

    @property
    def has_gap(self) -> Array:
        return np.asarray(np.any([source.is_gap for source in self.sources.values()], axis=0))


def _filled(source: Source, donors: Array) -> Column:
    values = source.column.values.copy()
    values[source.is_gap] = values[donors]
    return source.column.with_values(values)


def complete(designs: Sequence[Design], unused: Mapping[str, Column], seed: int) -> Completion:
    """Imputes the gaps of models that share their rows. The first is the main one."""
    for design in designs:
        refuse_unimputable(design)
    sources = model_sources(designs)
    helpers = choose_helpers(sources, {n: c for n, c in unused.items() if n not in sources})
    incomplete = {name: source for name, source in sources.items() if source.is_gap.any()}
    share = Completion(incomplete, (), ()).has_gap.mean()
    each = int(np.ceil(max(FEWEST_SETS, SETS_IF_ALL_HAVE_GAPS * share) / CHAINS))
    rows, width = designs[0].x.shape
    refuse_beyond_memory(rows * (1 + each * CHAINS // SETS_IN_ONE_FIT), width)

    def run(number: int) -> list[dict[str, Array]]:
        return _Chain(designs, sources, helpers, stream(seed, "imputation", number)).sets(each)

    chains = in_threads("Imputing", run, range(CHAINS))
    return Completion(incomplete, [one for sets in chains for one in sets], list(helpers))


class _Chain:
    def __init__(
        self,
        designs: Sequence[Design],
        sources: Mapping[str, Source],
        helpers: Mapping[str, Source],
        rng: np.random.Generator,
    ) -> None:
        self.rng, self.rows, self.modelled = rng, designs[0].rows, list(sources)
        self.sources, self.responses = {**sources, **helpers}, designs[0].formula.response.names
        self.terms, self.groupings = list(joint_terms(designs)), groupings(designs)
        weights = np.log(designs[0].weights)
        self.weights = [standard_block(weights)] if np.ptp(weights) else []
        self.forms = {name: source.forms.copy() for name, source in self.sources.items()}
        self.means = {name: self._group_means(forms) for name, forms in self.forms.items()}
        self.donors: dict[str, Array] = {}
        self.models: dict[str, LevelModel] = {}
        for name, source in self.sources.items():
            if source.is_gap.any():
                self._fill(name, rng.choice(source.known, source.is_gap.sum()))

    def sets(self, count: int) -> list[dict[str, Array]]:
        """A lone incomplete column depends on no earlier draw. Else the sets are rounds apart."""
        second = np.sort([0, *(source.is_gap.mean() for source in self.sources.values())])[-2]
        apart = 1 if not second else 2 if second < HEAVY else 4
        found = []
        for place in range(count):
            for _ in range(apart + (WARM_UP if second and not place else 0)):
                for name in self.donors:
                    self._draw(name)
            found.append(dict(self.donors))
        return found

    def _draw(self, name: str) -> None:
        source, x = self.sources[name], np.vstack(self._predictors(name))
        counts = self._resample(source)
        if source.codes is None:
            self._fill(name, matched(source, x, counts, self.rng))
            return
        if name not in self.models:
            self.models[name] = LevelModel(source, len(x))
        self._fill(name, self.models[name].draw(x, counts, self.rng))

    def _resample(self, source: Source) -> Array:
        """How often each row with a value is drawn, alone or with its cluster."""
        known = source.known
        units = np.arange(len(known))
        if self.rows.clusters:
            units = np.unique(self.rows.clusters.codes[known], return_inverse=True)[1]
        size, counts = units.max() + 1, np.zeros(len(source.is_gap), np.float32)
        counts[known] = np.bincount(self.rng.integers(size, size=size), minlength=size)[units]
        return counts

    def _fill(self, name: str, donors: Array) -> None:
        source = self.sources[name]
        if source.is_clustered and self.rows.clusters:
            codes = self.rows.clusters.codes
            of_cluster = np.zeros(codes.max() + 1, int)
            of_cluster[codes[source.is_gap]] = donors
            of_cluster[codes[source.known]] = source.known
            donors = of_cluster[codes[source.is_gap]]
        self.donors[name] = donors
        self.forms[name][:, source.is_gap] = source.forms[:, donors]
        self.means[name] = self._group_means(self.forms[name])

    def _group_means(self, forms: Array) -> list[Array]:
        return [
            np.array([(np.bincount(codes, x) / np.bincount(codes))[codes] for x in forms], "f4")
            for codes in self.groupings
        ]

    def _predictors(self, name: str) -> list[Array]:
        source, others = self.sources[name], [other for other in self.sources if other != name]
        blocks = [np.ones_like(source.forms[:1]), *self.weights, *self._products(name)]
        blocks += [block for other in others for block in (self.forms[other], *self.means[other])]
        if terms := [term for term in self.terms if name not in term.names]:
            columns = {n: self._column(n) for n in frozenset().union(*(t.names for t in terms))}
            blocks += [term.block(columns) for term in terms]
        for codes in () if source.is_clustered else self.groupings:
            # The mean of the group's other known values, drawn in where those are few.
            is_known = ~source.is_gap
            sums = np.array([np.bincount(codes, x)[codes] - x for x in source.forms * is_known])
            blocks.append(
                (sums / (np.bincount(codes, is_known)[codes] - is_known + 1)).astype("f4")
            )
        return blocks

    def _column(self, name: str) -> Column:
        source = self.sources[name]
        return _filled(source, self.donors[name]) if name in self.donors else source.column

    def _products(self, name: str) -> list[Array]:
        """Where a column's slope depends on a partner, so does what the response says of it."""
        names = {other for term in self.terms if name in term.names for other in term.names}
        partners = [self.forms[other] for other in self.modelled if other in names - {name}]
        partners += self.weights if self.rows.weight_kind is WeightKind.SAMPLING else []
        others = [other for other in self.modelled if other != name]
        most = min(MOST_PRODUCTS, len(self.sources[name].known) / 10)
        if sum(map(len, partners)) * sum(len(self.forms[other]) for other in others) > most:
            others = [other for other in others if other in self.responses]
        return [
            form * self.forms[other] for block in partners for form in block for other in others
        ]
