"""The pipeline of `bootstrap`."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array, ratio
from ..core.errors import InputError
from ..core.findings import BootstrapFails, FewUnits, Finding, StatisticUndefined, WildDraws
from ..core.options import Options
from ..core.streams import stream
from ..core.threads import in_threads, reported, slices
from ..design.description import account_of, describe
from ..model.dependence.base import Dependence
from ..model.dependence.choice import dependence_of
from ..resampling import rules
from ..resampling.rules import MOST_FAILED, Draws
from ..results.commands import Bootstrap
from ..results.intervals import Interval
from .statistic import Statistic

FEWEST_ROWS = 5  # four rows have only 35 distinct resamples
FEWEST_DISTINCT = 8  # values; with fewer, an interval's ends can only jump among them
FEW_UNITS = 30  # below it, intervals with no t correction are clearly too narrow
CHUNK_CELLS = 1_000_000
JACKKNIFE_CELLS = 20_000_000


def run_bootstrap(statistic: Statistic, options: Options) -> Bootstrap:
    rows = len(statistic.rows)
    if not options.resamples:
        raise InputError("bootstrap needs resamples. Leave out --resamples 0.")
    if rows < FEWEST_ROWS:
        raise InputError(f"The bootstrap needs at least {FEWEST_ROWS} rows, and has {rows}.")
    estimate = float(statistic.compute(np.arange(rows)[None])[0])
    if not np.isfinite(estimate):
        raise InputError(f"{statistic.text} has no finite value on these data.")
    # A spread can persist where the level does not.
    values = (column.values for column in statistic.columns.values())
    series = (one for x in values for one in (x, np.abs(x - x.mean())))
    dependence = dependence_of(statistic.rows).tuned_to(series)
    units, groups = dependence.units, dependence.group_of_row

    def resampled(chunk: slice) -> list[Array]:
        rng, size = stream(options.seed, "statistic", chunk.start), chunk.stop - chunk.start
        return dependence.positions(rng.integers(units.count, size=(size, units.draws)))

    found = _evaluated(statistic, resampled, options.resamples)
    draws = Draws(np.where(np.isfinite(found), found - estimate, np.nan))
    findings, ends = [*statistic.rows.findings], {}
    if failure := _failure(statistic, draws, estimate):
        findings.append(failure)
    else:
        findings += _warnings(dependence, draws)
        if not dependence.is_ordered:
            groups = stream(options.seed, "jackknife").permutation(units.count)[groups]
        ends = {rule.__name__: rule(draws, options.level) for rule in _RULES}
        ends["bca"] = rules.bca(draws, options.level, _acceleration(statistic, groups))
    intervals = {
        name: Interval(estimate, estimate + float(low), estimate + float(high))
        for name, (low, high) in ends.items()
        if high > low
    }
    return Bootstrap(
        options,
        statistic.text,
        statistic.label,
        account_of(statistic.rows),
        statistic.naming,
        describe(statistic.rows, statistic.columns),
        block=round(rows / units.draws),
        estimate=estimate,
        draws=estimate + draws.moves,
        std_error=float(draws.std_error) if intervals else np.nan,
        bias=float(draws.bias) if intervals else np.nan,
        intervals=intervals,
        findings=findings,
    )


_RULES = (rules.normal, rules.pivotal, rules.percentile)


def _evaluated(statistic: Statistic, sets_of: Callable[[slice], list[Array]], count: int) -> Array:
    def run(chunk: slice) -> Array:
        sets = sets_of(chunk)
        lengths, values = np.array([len(rows) for rows in sets]), np.empty(len(sets))
        for length in np.unique(lengths):
            same = np.flatnonzero(lengths == length)
            own = [sets[index] for index in same]
            values[same] = statistic.compute(np.array(own) if own[1:] else own[0][None])
        return values

    chunks = slices(count, min(CHUNK_CELLS // len(statistic.rows), 500))
    if statistic.is_vectorised:
        return np.concatenate(list(in_threads("Resampling", run, chunks)))
    # A user's function may not be safe to call from several threads.
    return np.concatenate(list(reported("Resampling", map(run, chunks), len(chunks))))


def _acceleration(statistic: Statistic, groups: Array) -> Array:
    """By the jackknife; on large data whole sets of rows are left out at a time."""
    most = int(np.clip(JACKKNIFE_CELLS // len(groups), 50, 1000))
    total = int(groups.max()) + 1
    count = min(total, most)
    groups = groups * count // total

    def others(chunk: slice) -> list[Array]:
        return [np.flatnonzero(groups != group) for group in range(chunk.start, chunk.stop)]

    values = _evaluated(statistic, others, count)
    values = values[np.isfinite(values)]
    return np.nan_to_num(rules.acceleration(-values, len(values)) if len(values) else 0)


def _failure(statistic: Statistic, draws: Draws, estimate: float) -> BootstrapFails | None:
    moves = draws.moves[np.isfinite(draws.moves)]
    failed = float(draws.failed_share)
    if failed > MOST_FAILED:
        return BootstrapFails("undefined", failed)
    grain = 1e-11 * max(abs(estimate), np.abs(moves).max(), 1e-300)
    distinct, counts = np.unique(np.round(moves / grain), return_counts=True)
    reasons = {
        "extreme": statistic.rests_on_extremes,
        "few_values": len(distinct) < FEWEST_DISTINCT,
        "one_value": counts.max() > 0.5 * len(moves),
    }
    if reason := next((name for name, holds in reasons.items() if holds), None):
        return BootstrapFails(reason, counts.max() / len(moves), len(distinct))
    return None


def _warnings(dependence: Dependence, draws: Draws) -> list[Finding]:
    moves, failed = draws.moves[np.isfinite(draws.moves)], float(draws.failed_share)
    findings: list[Finding] = [StatisticUndefined(share=failed)] if failed else []
    if (count := dependence.units.draws) < FEW_UNITS:
        findings.append(FewUnits(count, dependence.name))
    low, high = np.quantile(moves, [0.025, 0.975])
    if ratio(3.92 * draws.std_error, high - low) > 1.5:
        findings.append(WildDraws())
    return findings
