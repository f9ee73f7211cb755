"""The table of interval methods, and the one filter that decides which of them run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..core.findings import Finding, note
from . import fixed_design, likelihood, pairs_bootstrap, sandwiches, serial
from .task import Bounds, Geometry, IntervalTask

ROWS, CLUSTERS, SERIES = ("rows",), ("clusters",), ("series",)
ANY = ROWS + CLUSTERS + SERIES
LINEAR, LOGISTIC = ("linear",), ("logistic",)
# Rows × coefficients up to which a method runs unasked: by size, so that a rerun is the same.
COSTLY, VERY_COSTLY = 100_000, 30_000
PAIRS = ("pairs_normal", "pairs_pivotal", "pairs_percentile")


@dataclass(frozen=True)
class Method:
    compute: Callable[[IntervalTask], Bounds]
    structures: tuple[str, ...] = ANY
    families: tuple[str, ...] = LINEAR + LOGISTIC
    is_random: bool = False
    assumes_equal_spread: bool = False
    largest: float = float("inf")
    largest_logistic: float = float("inf")


METHODS = {
    "classical": Method(sandwiches.classical, ROWS, assumes_equal_spread=True),
    "jackknife": Method(sandwiches.jackknife, ROWS + CLUSTERS),
    "hac": Method(serial.hac, SERIES),
    "pairs_normal": Method(pairs_bootstrap.pairs_normal, is_random=True),
    "pairs_pivotal": Method(pairs_bootstrap.pairs_pivotal, is_random=True),
    "pairs_percentile": Method(pairs_bootstrap.pairs_percentile, is_random=True),
    "hc1": Method(sandwiches.hc1, ROWS),
    "hc2": Method(sandwiches.hc2, ROWS),
    "hc3": Method(sandwiches.hc3, ROWS),
    "cr1": Method(sandwiches.cr1, CLUSTERS),
    "cr2": Method(sandwiches.cr2, CLUSTERS),
    "newey_west": Method(serial.newey_west, SERIES),
    "profile": Method(likelihood.profile, ROWS, LOGISTIC, largest=COSTLY),
    "pairs_bca": Method(pairs_bootstrap.pairs_bca, is_random=True),
    "pairs_studentized": Method(
        pairs_bootstrap.pairs_studentized, families=LINEAR, is_random=True, largest=VERY_COSTLY
    ),
    "residual": Method(
        fixed_design.residual, ROWS, LINEAR, True, assumes_equal_spread=True, largest=COSTLY
    ),
    "wild": Method(fixed_design.wild, families=LINEAR, is_random=True, largest=VERY_COSTLY),
    "parametric": Method(
        fixed_design.parametric, ROWS, is_random=True, assumes_equal_spread=True,
        largest_logistic=COSTLY,
    ),
}  # fmt: skip


def recommended_method(geometry: Geometry) -> str:
    """From the structure alone: no pretest and no seed."""
    return "hac" if geometry.structure == "series" else "jackknife"


def choose_methods(task: IntervalTask, asked: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """The methods to run, and why others were skipped."""
    geometry = task.geometry
    family = "logistic" if geometry.known_dispersion else "linear"
    always = ("classical", recommended_method(geometry))
    chosen: list[str] = []
    skipped: dict[str, list[str]] = {}
    for name, method in METHODS.items():
        largest = min(method.largest, method.largest_logistic if task.outcomes else float("inf"))
        if name in always:
            reason = ""
        elif asked and name not in asked:
            continue
        elif family not in method.families:
            reason = "family"
        elif geometry.structure not in method.structures:
            reason = geometry.structure
        elif method.is_random and not task.resamples:
            reason = "no_resamples"
        else:
            reason = "size" if geometry.q.size > largest and not asked else ""
        if not reason:
            chosen.append(name)
        # Nobody misses a cluster method on data without clusters.
        elif asked or reason in ("size", "no_resamples"):
            skipped.setdefault(reason, []).append(name)
    findings = [
        note("methods_skipped", reason=why, methods=names) for why, names in skipped.items()
    ]
    return chosen, findings
