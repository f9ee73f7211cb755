"""Chained equations: each incomplete column in turn is drawn afresh, given all the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.column import Column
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
MOST_PRODUCTS, MOST_PARTNERS = 100, 4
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
    share = np.any([source.is_gap for source in incomplete.values()], axis=0).mean()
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
        offsets = designs[0].formula.offsets if designs[0].family.is_multiplicative else ()
        self.exposures = {name for node in offsets for name in node.names}
        self.forms = {name: source.forms.copy() for name, source in self.sources.items()}
        self.means = {name: self._group_means(forms) for name, forms in self.forms.items()}
        self.donors: dict[str, Array] = {}
        self.models: dict[str, LevelModel] = {}
        for name, source in self.sources.items():
            if source.is_gap.any():
                self._fill(name, rng.choice(source.known, source.is_gap.sum()))

    def sets(self, count: int) -> list[dict[str, Array]]:
        """The sets are some rounds apart, as each draw leans on those before it."""
        shares = sorted((source.is_gap.mean() for source in self.sources.values()), reverse=True)
        # The column with the most gaps leans only on the others' draws, unless it has groups.
        leaning = max(shares[0 if self.groupings else 1 :], default=0)
        apart = 1 if not leaning else 2 if leaning < HEAVY else 4
        warm_up = 0 if not leaning else WARM_UP * (3 if self.groupings else 1)
        found = []
        for place in range(count):
            for _ in range(apart + (0 if place else warm_up)):
                for name in self.donors:
                    self._renew(name)
            found.append(dict(self.donors))
        return found

    def _renew(self, name: str) -> None:
        """Two gaps of a group that each followed the other's old value would never settle."""
        source = self.sources[name]
        turns = np.zeros(source.is_gap.sum(), int)
        if self.groupings and not source.is_clustered:
            finest = pd.Series(max(self.groupings, key=np.max)[source.is_gap])
            turns = finest.groupby(finest).cumcount().to_numpy() % 2
        for turn in range(turns.max() + 1):
            self._fill(name, np.where(turns == turn, self._draw(name), self.donors[name]))

    def _draw(self, name: str) -> Array:
        source, x = self.sources[name], np.vstack(self._predictors(name))
        counts = self._resample(source)
        if source.codes is None:
            return matched(source, x, self._partner_axes(name), counts, self.rng)
        if name not in self.models:
            self.models[name] = LevelModel(source, len(x))
        return self.models[name].draw(x, counts, self.rng)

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
        """The mean of each row's fellows. Where groups differ in size, it counts unequally."""
        blocks = []
        for codes in self.groupings:
            sizes = np.bincount(codes)[codes]
            sums = np.array([np.bincount(codes, x)[codes] for x in forms])
            blocks.append(means := (sums - forms) / np.maximum(sizes - 1, 1))
            blocks += [means * standard_block(1 / sizes)] if np.ptp(sizes) else []
        return [block.astype(np.float32) for block in blocks]

    def _predictors(self, name: str) -> list[Array]:
        source, others = self.sources[name], [other for other in self.sources if other != name]
        blocks = [np.ones_like(source.forms[:1]), *self.weights, *self._products(name)]
        blocks += [block for other in others for block in (self.forms[other], *self.means[other])]
        if terms := [term for term in self.terms if name not in term.names]:
            columns = {n: self._column(n) for n in frozenset().union(*(t.names for t in terms))}
            blocks += [term.block(columns) for term in terms]
        return blocks if source.is_clustered else [*blocks, *self.means[name]]

    def _column(self, name: str) -> Column:
        source = self.sources[name]
        return _filled(source, self.donors[name]) if name in self.donors else source.column

    def _partners(self, name: str) -> list[Array]:
        """What decides how much the response says of it: a product, an exposure, a weight."""
        names = {other for term in self.terms if name in term.names for other in term.names}
        names = (names | self.exposures) - {name}
        return [*(self.forms[other] for other in self.modelled if other in names), *self.weights]

    def _partner_axes(self, name: str) -> Array:
        return np.vstack([self.forms[name][:0], *self._partners(name)])[:MOST_PARTNERS]

    def _products(self, name: str) -> list[Array]:
        partners = self._partners(name)
        others = [other for other in self.modelled if other != name]
        most = min(MOST_PRODUCTS, len(self.sources[name].known) / 10)
        if sum(map(len, partners)) * sum(len(self.forms[other]) for other in others) > most:
            others = [other for other in others if other in self.responses]
        return [
            form * self.forms[other] for block in partners for form in block for other in others
        ]
