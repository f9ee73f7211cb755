"""The value of a predictor that gives a response, with every value that could have given it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..core.arrays import Array
from ..core.column import looks_like_year
from ..core.errors import InputError, quoted
from ..design.design import Design
from ..design.encoder import offset_of
from ..design.new_rows import NewRows, for_design
from ..formula.nodes import Shifted
from ..inference.task import IntervalTask
from ..model.spread import Spread
from ..results.questions import Predictions, Solved
from .averages import all_estimates
from .covariates import find_covariates
from .model import Model
from .predictions import lie_outside, ranges_of
from .questions import named

MOST_CURVES, MOST_CURVES_BY_ROWS = 200, 2_000_000
FURTHEST = 1000  # times the variable's range; an interval that gets so far has no end
LARGEST_LINK = 25  # of log odds or log counts, beyond which no case is met


def unknown_of(design: Design, typed: str) -> str:
    """The column that --solve-for names, if it can be solved for."""
    covariate = named(find_covariates(design), [typed], "--solve-for")[0]
    node, response = covariate.node, design.formula.response
    if node.kind != "name" or covariate.column.kind != "number" or covariate.has_groups:
        raise InputError(
            "--solve-for needs a column of numbers with more than two values, which "
            f"{quoted(covariate.name)} is not. For a date, use a column that numbers the periods."
        )
    is_followed = any(node in made.walk() for made in covariate.computed.values())
    if is_followed or any(isinstance(name, Shifted) for name in design.columns):
        raise InputError(
            "--solve-for cannot be used with lags, or where another column is made from "
            f"{quoted(covariate.name)}. Write a square or a logarithm in the formula itself."
        )
    if response.names[1:] and not response.is_call("cbind"):
        raise InputError(
            f"--solve-for needs a response that is made from one column, unlike {response}."
        )
    return node.text


def solve(model: Model, task: IntervalTask, spread: Spread | None, rows: NewRows) -> Predictions:
    fit, design, name = model.fit, model.fit.design, rows.unknown
    unknown_of(design, name)  # a remedy may have made groups of it
    assert rows.targets
    response, seen = design.formula.response, design.columns[name].values
    y = rows.targets.values
    if model.scale.kind != "chance":
        y = design.evaluator({response.names[0]: rows.targets})(response).values
    settings = np.c_[(rows.weights, *(one.values for one in rows.columns.values()))]
    _, firsts, curve_of = np.unique(settings, axis=0, return_index=True, return_inverse=True)
    if len(firsts) > (most := int(np.clip(MOST_CURVES_BY_ROWS // fit.rows, 1, MOST_CURVES))):
        raise InputError(
            f"On these data, --solve-for takes at most {most} different settings of the other "
            "predictors."
        )
    curves = [_curves(model, task, spread, rows, first) for first in firsts]
    pairs = zip(curve_of.ravel(), y, strict=True)  # NumPy 2.0.0 gives a column
    found = [_read_off(curves[at], target, seen) for at, target in pairs]
    estimate, again, lower, upper, low, high, is_split = np.array(found).T
    placed = design.columns[name].with_values(np.where(np.isnan(estimate), seen[0], estimate))
    there = for_design(replace(rows, columns=rows.columns | {name: placed}), design)
    is_outside = lie_outside(fit, there, fit.directions(there.x)[0]) & np.isfinite(estimate)
    is_year = looks_like_year(seen.min()) and looks_like_year(seen.max())
    solved = Solved(name, is_year, response.names[0], rows.targets, y, again, is_split > 0)
    numbers = (estimate, lower, upper, low, high)
    return Predictions(there.columns, *numbers, is_outside, rows.ids, np.nan, False, solved)


def _grid(seen: Array) -> Array:
    """Fine within the data, also near zero where a logarithm bends, and ever coarser outside."""
    low, high = seen.min(), seen.max()
    beyond = (high - low) * np.geomspace(0.005, FURTHEST, 60)
    towards_zero = np.geomspace(low / FURTHEST, high, 150) if low > 0 else np.zeros(0)
    points = np.r_[np.linspace(low, high, 150), low - beyond, high + beyond, towards_zero]
    return np.unique(points)


def _curves(
    model: Model, task: IntervalTask, spread: Spread | None, rows: NewRows, row: int
) -> list[Any]:
    """The fit, its interval and a single case's range along the unknown. None is one that lacks."""
    fit, design = model.fit, model.fit.design
    grid = _grid(design.columns[rows.unknown].values)

    def along(points: Array) -> NewRows:
        same = np.full(len(points), row)
        columns = {name: one.take(same) for name, one in rows.columns.items()}
        columns[rows.unknown] = columns[rows.unknown].with_values(points)
        evaluate = design.evaluator(columns)
        x, offset = (
            design.encoder.matrix(evaluate, len(points)),
            offset_of(design.formula, evaluate),
        )
        return NewRows(columns, evaluate, x, offset, rows.weights[same], None, [])

    with np.errstate(all="ignore"):
        every = along(grid)
        centres = np.abs(every.x @ all_estimates(fit) + every.offset)
        grid = grid[centres < (np.inf if fit.family.has_identity_link else LARGEST_LINK)]
        directions, estimable = fit.directions((points := along(grid)).x)
        if len(grid) < 2 or not estimable.all():
            raise InputError(
                f"The model cannot predict row {row + 1} of the scenarios along "
                f"{quoted(rows.unknown)}."
            )
        found = ranges_of(fit, task, spread, replace(model.scale, kind="plain"), points, directions)
    known = [np.abs(values) < 1e100 for values in found]
    return [
        PchipInterpolator(grid[at], values[at], extrapolate=False) if at.sum() > 1 else None
        for values, at in zip(found, known, strict=True)
    ]


def _crossings(curve: Any, target: float) -> Array:
    found = curve.solve(target)
    found = np.sort(found[np.isfinite(found)])
    return found[np.diff(found, prepend=-np.inf) > 1e-9 * np.abs(found)]


def _read_off(curves: Sequence[Any], target: float, seen: Array) -> list[float]:
    """The value, any second one, the two intervals, and whether they come in pieces."""
    roots, low, high = _crossings(curves[0], target), seen.min(), seen.max()
    if not len(roots):
        return [*[np.nan] * 6, 0]
    distances = np.maximum(np.maximum(low - roots, roots - high), 0)
    estimate, inside = roots[distances.argmin()], roots[distances == 0]
    ends, counts = [], []
    for under, over in (curves[1:3], curves[3:5]):
        pieces = _pieces(under, over, target) if under and over else []
        # A curve that turns back far outside the data says nothing of these cases.
        pieces = [(a, b) for a, b in pieces if a <= estimate <= b or (a <= high and b >= low)]
        ends += [pieces[0][0], pieces[-1][1]] if pieces else [np.nan, np.nan]
        counts.append(len(pieces))
    is_split = counts[0] > 1  # a single case's band also wiggles with the scatter
    if not np.isnan(ends[2]):  # one reading is never surer than the average of many
        ends[2:] = np.fmin(ends[0], ends[2]), np.fmax(ends[1], ends[3])
    return [estimate, inside[1] if len(inside) > 1 else np.nan, *ends, is_split]


def _pieces(under: Any, over: Any, target: float) -> list[tuple[float, float]]:
    """The stretches over which the band between the two curves holds the target."""
    first, last = max(under.x[0], over.x[0]), min(under.x[-1], over.x[-1])
    cuts = np.unique([first, *_crossings(under, target), *_crossings(over, target), last])
    middles = (cuts[1:] + cuts[:-1]) / 2
    holds = (under(middles) <= target + 1e-12) & (over(middles) >= target - 1e-12)
    edges = np.r_[-np.inf, cuts[1:-1], np.inf][np.flatnonzero(np.diff(np.r_[0, holds, 0]))]
    return list(zip(edges[::2], edges[1::2], strict=True))
