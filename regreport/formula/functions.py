"""The closed list of functions that formulas and bootstrap expressions can call."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from ..core.arrays import Array
from ..core.column import Column, alphabetical, logical
from . import calendar, categories, summaries
from .bases import Polynomial, Spline
from .call import Call
from .operators import day_number, numeric

MOST_DEGREE = 25
MOST_SPLINE_COLUMNS = 200
Function = Callable[[Call], Column]


def _number(values: Array) -> Column:
    return Column("number", np.asarray(values, float))


def _elementwise(function: Callable[..., Array], parameters: str = "x") -> tuple[Function, str]:
    return lambda call: _number(function(*map(call.numbers, parameters.split()))), parameters


def _log(call: Call) -> Column:
    return _number(np.log(call.numbers()) / np.log(call.constant("base", np.e)))


def _round(call: Call) -> Column:
    """As in R: to whichever neighbour is nearer as a double, so 0.15 goes to 0.1."""
    x, scale = call.numbers(), 10.0 ** call.whole("digits", 0, -15, 15)
    steps = np.floor(x * scale)
    below, above = steps / scale, np.ceil(x * scale) / scale
    goes_down = (x - below < above - x) | ((x - below == above - x) & (steps % 2 == 0))
    return _number(np.where(goes_down, below, above))


def _as_numeric(call: Call) -> Column:
    column = call.column()
    is_text = column.kind == "factor" and not column.numbers
    is_made = column.kind == "factor" and call.node.parts[0].bare.is_call(*CATEGORICAL, "cut")
    if is_text and not is_made:
        raise call.refusal("the order of the levels is not known; write factor(x, levels = c('a'))")
    return _number(column.values + 1 if is_made else numeric(column, call.node))


def _scale(call: Call) -> Column:
    def constants() -> tuple[float, float]:
        observed = call.observed()
        centre = _switch_or_number(call, "center", float(observed.mean()), 0.0)
        spread = np.sqrt(((observed - centre) ** 2).sum() / (len(observed) - 1))
        return centre, _switch_or_number(call, "scale", spread, 1.0)

    centre, spread = call.learn(constants)
    return _number((call.numbers() - centre) / (1 if call.node.text == "center" else spread))


def _switch_or_number(call: Call, name: str, if_true: float, if_false: float) -> float:
    if call.given(name) and call.column(name).kind != "logical":
        return call.constant(name, 0)
    return if_true if call.constant(name, 1) else if_false


def _basis(values: Array) -> Column:
    return Column("basis", values, tuple(str(index + 1) for index in range(len(values))))


def _poly(call: Call) -> Column:
    degree = call.whole("degree", 1, 1, MOST_DEGREE)
    if call.constant("raw", 0):
        call.learn(lambda: len(call.observed()))  # refuses a constant, but not in scenarios
        return _basis(np.array([call.numbers() ** power for power in range(1, degree + 1)]))

    def polynomial() -> Polynomial:
        if len(np.unique(call.observed())) <= degree:
            raise call.refusal("the degree must be less than the number of distinct values")
        return Polynomial.orthogonal_on(call.observed(), degree)

    return _basis(call.learn(polynomial)(call.numbers()))


def _spline(call: Call) -> Column:
    def spline() -> Spline:
        x, natural = call.observed(), call.node.text == "ns"
        degree, intercept = call.whole("degree", 3, 1, 10), bool(call.constant("intercept", 0))
        ends = sorted(call.constants("Boundary.knots") or [x.min(), x.max()])
        fewest = (1 if natural else degree) + intercept
        count = call.whole("df", fewest, fewest, MOST_SPLINE_COLUMNS) - fewest
        inside = x[(x >= ends[0]) & (x <= ends[-1])]
        if len(ends) != 2 or not np.isfinite(ends).all() or len(np.unique(inside)) < 2:
            raise call.refusal("Boundary.knots must be two numbers with data between them")
        shares = np.linspace(0, 1, count + 2)[1:-1]
        inner = call.constants("knots") or list(np.quantile(inside, shares))
        if not all(ends[0] < knot < ends[1] for knot in inner):
            raise call.refusal("a knot lies on or beyond the data's edge; lower df or give knots")
        return Spline(tuple(inner), (ends[0], ends[1]), degree, natural, intercept)

    return _basis(call.learn(spline)(call.numbers()))


def _ifelse(call: Call) -> Column:
    test, yes, no = call.numbers("test"), call.column("yes"), call.column("no")
    if "factor" in (yes.kind, no.kind):
        yes, no = yes.as_factor(), no.as_factor()
        either = list({*yes.levels, *no.levels})
        levels = tuple(either[index] for index in alphabetical(either))
        yes, no = (Column("factor", side.with_levels(levels).values, levels) for side in (yes, no))
    else:
        yes, no = _number(call.numbers("yes")), _number(call.numbers("no"))
    return yes.with_values(np.where(np.isnan(test), np.nan, np.where(test, yes.values, no.values)))


def _summary(call: Call) -> Column:
    def value() -> Array:
        name = call.node.text
        call.constant("na.rm", 1)
        if name in summaries.OF_SEVERAL:  # max(x, 100) is the largest of all the values
            if not call.several:
                raise call.refusal("give the values without names")
            summary = summaries.OF_ONE[name]
            parts = [
                np.atleast_1d(numeric(call.evaluate(part), call.node)) for part in call.several
            ]
            results = [_per_set(summary(*_complete(call, x, fewest=1)), x) for x in parts]
            return summary(np.stack(np.broadcast_arrays(*results), axis=-1))
        is_pair = name in summaries.OF_TWO or call.given("y")
        data = _complete(call, *(np.atleast_1d(call.numbers(k)) for k in "xy"[: 1 + is_pair]))
        if name == "quantile":
            if not 0 <= (probability := call.constant("probs", -1)) <= 1:
                raise call.refusal("give one probability from 0 to 1, such as quantile(x, 0.9)")
            return _per_set(summaries.quantile(data[0], probability), data[0])
        if (trim := call.constant("trim", 0)) > 0:
            return _per_set(summaries.trimmed_mean(data[0], trim), data[0])
        if is_pair:
            return _per_set(summaries.OF_TWO["cov" if name == "var" else name](*data), data[0])
        return _per_set(summaries.OF_ONE[name](data[0]), data[0])

    return _number(call.learn(value))


def _complete(call: Call, *columns: Array, fewest: int = 2) -> Sequence[Array]:
    data = np.broadcast_arrays(*columns)
    if data[0].ndim == 1 and call.learned is not None:
        data = tuple(values[~np.isnan(data).any(axis=0)] for values in data)
    if data[0].shape[-1] < fewest:
        raise call.refusal("a column with at least two values is needed")
    return data


def _per_set(result: Array, data: Array) -> Array:
    """A bootstrap sums up many sets of rows at once, each along the last axis."""
    return result[..., None] if data.ndim > 1 else result


def _parallel(pick: Callable[..., Array], pick_known: Callable[..., Array]) -> tuple[Function, str]:
    def function(call: Call) -> Column:
        parts = [numeric(call.evaluate(part), call.node) for part in call.several]
        if not parts:
            raise call.refusal("give the values without names")
        return _number(reduce(pick_known if call.constant("na.rm", 0) else pick, parts))

    return function, "... na.rm"


def _as_date(call: Call) -> Column:
    column = call.column()
    if column.kind == "factor" and column.values.ndim == 0:
        return Column("date", np.floor(day_number(column.show(column.values.item()))))
    if column.kind != "date":
        raise call.refusal("the column does not hold dates")
    return column.with_values(np.floor(column.values))


def _share(call: Call) -> Column:
    yes, no = np.broadcast_arrays(call.numbers("yes"), call.numbers("no"))
    for counts in (yes, no):
        if (bad := (counts < 0) | (counts % 1 > 0)).any():
            raise call.refusal(
                f"both are counts of outcomes, and one is {counts[bad].flat[0]:g}. Write "
                "cbind(yes, trials - yes), or fit one response at a time"
            )
    return _number(yes / np.maximum(yes + no, 1))


FUNCTIONS: dict[str, tuple[Function, str]] = {
    "I": (Call.column, "x"),
    "log": (_log, "x base"),
    **{
        name: _elementwise(getattr(np, name))
        for name in ("log2", "log10", "log1p", "sqrt", "exp", "expm1", "abs", "sin", "cos", "floor")
    },
    "ceiling": _elementwise(np.ceil),
    "round": (_round, "x digits"),
    **dict.fromkeys(("pmin", "minimum"), _parallel(np.minimum, np.fmin)),
    **dict.fromkeys(("pmax", "maximum"), _parallel(np.maximum, np.fmax)),
    "power": _elementwise(np.power, "x y"),
    "square": _elementwise(np.square),
    "scale": (_scale, "x center scale"),
    "center": (_scale, "x"),
    "poly": (_poly, "x degree raw"),
    "bs": (_spline, "x df knots degree intercept Boundary.knots"),
    "ns": (_spline, "x df knots intercept Boundary.knots"),
    "factor": (categories.make_factor, "x levels labels"),
    "as.factor": (categories.make_factor, "x"),
    "C": (categories.make_factor, "x contrast levels"),
    "relevel": (categories.relevel, "x ref"),
    "cut": (categories.cut, "x breaks labels include.lowest right"),
    "ifelse": (_ifelse, "test yes no"),
    "where": (_ifelse, "test yes no"),
    "is.na": (lambda call: logical(call.column().missing), "x"),
    "as.numeric": (_as_numeric, "x"),
    "as.integer": (lambda call: _number(np.trunc(_as_numeric(call).values)), "x"),
    "as.Date": (_as_date, "x"),
    "cbind": (_share, "yes no"),
    **dict.fromkeys(calendar.PARTS, (calendar.part_of_date, "x")),
    **dict.fromkeys(("median", "sd"), (_summary, "x na.rm")),
    **dict.fromkeys(summaries.OF_SEVERAL, (_summary, "... na.rm")),
    "mean": (_summary, "x trim na.rm"),
    "var": (_summary, "x y na.rm"),
    **dict.fromkeys(summaries.OF_TWO, (_summary, "x y")),
    "quantile": (_summary, "x probs na.rm"),
}
LOGARITHMS = {"log": np.e, "log2": 2.0, "log10": 10.0}
CATEGORICAL = ("factor", "as.factor", "C", "relevel")
STEPWISE = (
    *CATEGORICAL, *calendar.PARTS, "cut", "floor", "ceiling", "round", "is.na", "as.integer",
)  # fmt: skip
INSTEAD = {
    "ln": "Write log(x).",
    "s": "For a smooth curve write ns(x, df = 4).",
    "cr": "For a natural spline write ns(x, df = 4).",
    "standardize": "Write scale(x).",
    "ordered": "Write factor(x, levels = c('low', 'high')).",
    "interaction": "Write a:b.",
    **dict.fromkeys(("lag", "diff"), "It works only in the formula of a model, with --time."),
    "cluster": "Give --cluster COLUMN.",
    "Error": "For grouped rows give --cluster COLUMN.",
    "Surv": (
        "Survival models are not fitted. If the risk is steady over time, write "
        "event ~ x + offset(log(time)) and give --family poisson."
    ),
    "offset": "An offset is a term of its own: y ~ x + offset(z).",
}
