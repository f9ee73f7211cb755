"""R code that reproduces a model's estimates and classical intervals."""

import re
from dataclasses import replace

from ...core.arrays import Array
from ...core.findings import AllZero, RowsLagged
from ...core.options import Options, WeightKind
from ...data.header import name_key
from ...design.columns.lags import series_column
from ...design.design import Design
from ...design.encoder import Part
from ...formula import calendar, summaries
from ...formula.evaluator import is_stepwise
from ...formula.functions import CATEGORICAL
from ...formula.naming import column_of
from ...formula.nodes import COMPARISONS, Node, Shifted, all_of, conjuncts
from ...formula.operators import day_number
from ...imputation.chains import Completion
from ...model.fit import Fit
from .r_reading import conversions, r_name, r_text, r_vector, reading

_RENAMED = {"C": "factor", "where": "ifelse", "minimum": "pmin", "maximum": "pmax"}
_CALENDAR = {
    "year": "as.POSIXlt(.Date(d))$year + 1900",
    "quarter": 'factor(quarters(.Date(d)), paste0("Q", 1:4))',
    "month": "factor(month.abb[as.POSIXlt(.Date(d))$mon + 1], month.abb)",
    "weekday": 'factor(format(.Date(d), "%u"), 1:7, c({}))'.format(
        ", ".join(map(r_text, calendar.SEASONS["weekday"]))
    ),
}
_FIXEST = {
    "linear": ("fixest::feols", 'vcov = "iid"'),
    "poisson": ("fixest::fepois", 'vcov = "iid"', "ssc = fixest::ssc(K.adj = FALSE)"),
}
# R's own refuses a missing value.
_POLY = "poly <- function(x, ...) predict(stats::poly(x[!is.na(x)], ...), x)"
_COUNTS = {
    "units": "{0}",
    "months": "with(as.POSIXlt(.Date({0})), 12 * year + mon)",
    "weekdays": "5 * (({0} + 3) %/% 7) + ({0} + 3) %% 7",
}


def r_code(fit: Fit, options: Options, group: str, completion: Completion | None) -> str:
    design = fit.design
    is_frame = design.rows.source.kind == "frame"
    formula, record = design.formula, design.rows.record
    lines = [] if is_frame else [reading(design, options.header)]
    trees = [*formula.nodes, record.condition]
    called = {node.text for tree in trees if tree for node in tree.walk() if node.kind == "call"}
    if called & {"bs", "ns"}:
        lines.append("library(splines)")
    lines += [f"{name} <- function(d) {body}" for name, body in _CALENDAR.items() if name in called]
    if "poly" in called and bool(design.rows.read - design.rows.used):
        lines.append(_POLY)
    earlier = conjuncts(record.periods) if record.periods else []
    parts = [p for p in conjuncts(record.condition) if p not in earlier] if record.condition else []
    tests = [_written(all_of(parts), design)] if parts else []
    tests += [f"{r_name(options.by or '')} %in% {r_text(group)}"] if group else []
    lines += conversions(design, " & ".join(f"({test})" if tests[1:] else test for test in tests))
    lines += _lags(design)
    if record.periods:
        lines.append(f"chosen <- which(with(d, {_written(record.periods, design)}))")
    lines += _references(design, options)
    lines += [
        f"d${r_name(n)} <- with(d, {_written(x, design)})" for x, n in _computed(design).items()
    ]
    if record.periods:
        lines.append("d <- d[chosen, ]")
    if completion:
        return "\n".join([*lines, *_with_mice(fit, options, completion)])
    interval = f"{design.family.r_intervals}(fit, level = {options.level})"
    lines += [f"fit <- {_model_call(design, fit.basis.kept)}", f"summary(fit); {interval}"]
    return "\n".join(lines)


def _with_mice(fit: Fit, options: Options, completion: Completion) -> list[str]:
    design = fit.design
    roles = [name for role, name in design.rows.roles.items() if role == "weights"]
    kept = [name for name in design.rows.lost if name in design.rows.record.readings]
    names = dict.fromkeys(
        [*design.columns, *completion.sources, *completion.helpers, *roles, *kept]
    )
    unfilled = [name for name in kept if name not in completion.sources]
    return [
        *([f"d <- d[complete.cases(d[{r_vector(unfilled)}]), ]"] if unfilled else []),
        f"d <- d[{r_vector(list(names))}]",
        "d[] <- lapply(d, function(x) if (is.character(x)) factor(x) else x)",
        'numbered <- setNames(d, paste0("v", seq_along(d)))',
        f"sets <- mice::mice(numbered, m = {len(completion.donors)}, seed = 1, printFlag = FALSE)",
        'sets <- lapply(mice::complete(sets, "all"), setNames, names(d))',
        f"fits <- lapply(sets, function(d) {_model_call(design, fit.basis.kept)})",
        f"summary(mice::pool(fits), conf.int = TRUE, conf.level = {options.level})",
    ]


def _repeats_rows(design: Design) -> bool:
    """glm takes its weights for frequencies, and lm does not."""
    return design.rows.is_split and design.family.has_dispersion


def _references(design: Design, options: Options) -> list[str]:
    """Text has its levels in order already."""
    return [
        f"d${r_name(name)} <- relevel(factor(d${r_name(name)}), {r_text(column.levels[0])})"
        for name, column in design.columns.items()
        if column.numbers and name_key(name) in map(name_key, options.reference)
    ]


def _lags(design: Design) -> list[str]:
    if not design.rows.record.period:
        return []
    (unit, size), roles = design.rows.record.period, design.rows.roles
    panel = series_column(roles) or ""
    names = [panel] if panel in design.rows.record.readings else filter(None, panel.split(":"))
    series = "".join(f"d${r_name(name)}, " for name in names)
    return [
        "at <- " + _COUNTS[unit].format("d$" + r_name(roles["time"])),
        f"at <- round((at - min(at, na.rm = TRUE)) / {size:.12g})",
        f"lag <- function(x, k) x[match(paste({series}at - k), paste({series}at))]",
        "diff <- function(x, k = 1) x - lag(x, k)",
    ]


def _written(node: Node, design: Design) -> str:
    readings = design.rows.record.readings
    dates = {name for name, reading in readings.items() if reading.column.kind == "date"}
    return _in_r(node, dates).show(r_name)


def _computed(design: Design) -> dict[Node, str]:
    """What must be a column before any row goes: lags, and for fixest whatever takes constants.

    fixest also has a lag() of its own.
    """
    names = (
        (*design.columns, *_lagged(design)) if design.absorbed or design.rows.record.periods else ()
    )
    nodes = [Node("name", name) for name in names if isinstance(name, Shifted)]
    if design.absorbed:
        parts = (part for variable in design.formula.variables for part in variable.walk())
        nodes += [part for part in parts if part in design.learned and not is_stepwise(part)]
    return {node: re.sub(r"\W+", "_", str(node)).strip("_") for node in nodes}


def _lagged(design: Design) -> list[str]:
    """The lags that cost rows, those of the models beside it too."""
    return [name for one in design.findings if isinstance(one, RowsLagged) for name in one.columns]


def _model_call(design: Design, kept: Array) -> str:
    formula, roles = design.formula, design.rows.roles
    columns = {node: Node("name", name) for node, name in _computed(design).items()}

    variables = set(formula.variables)

    def written(node: Node) -> str:
        text = _written(node.with_nodes(columns), design)
        if node not in variables:
            return text
        if formula.absorbed and design.evaluator()(node).kind == "logical":
            return f"as.numeric({text})"  # fixest fails on a lone condition
        return f"({text})" if node.kind in ("chain", "prefix") else text

    def in_term(index: int, part: Part) -> str:
        """Of a term's levels R drops the last, so a reference that was dropped goes there."""
        if index in dropped and not part.skipped and column_of(part.variable) in design.references:
            levels = r_vector((*part.levels[1:], part.levels[0]))
            return f"factor({written(part.variable)}, {levels})"
        return written(part.variable)

    dropped = {design.coefficients[at].term for at in design.reference_columns - {*kept}}
    terms = enumerate(design.encoder.terms)
    right = [":".join(in_term(index, part) for part in parts) for index, parts in terms]
    right += [f"offset({written(node)})" for node in formula.offsets]
    response = written(formula.response)
    if design.event:
        response = f"I({response} == {r_text(design.event)})"
    model = f"{response} ~ {' + '.join(right) or '1'}{'' if formula.has_constant else ' - 1'}"
    function, *settings = design.family.r_call
    if formula.absorbed:
        factors = ("^".join(written(node.parts[0]) for node in term) for term in formula.absorbed)
        model += f" | {' + '.join(factors)}"
        function, *settings = _FIXEST[design.family.name]
    arguments, given = [model, "data = d", *settings], "= ~" if formula.absorbed else "="
    # The clusters, the time and the models beside it cost rows too.
    in_model = {*design.columns, *map(str, formula.nodes), roles.get("weights")}
    known = [
        f"!is.na({_as_column(name, design)})"
        for name in (*design.rows.lost, *_lagged(design))
        if name not in in_model
    ]
    known += _in_nonempty_levels(design)
    if "weights" in roles and not _repeats_rows(design):
        weights = r_name(roles["weights"])
        is_relative = design.rows.weight_kind is WeightKind.SAMPLING
        arguments.append(
            f"weights {given} {weights}"
            + (f" / {design.rows.mean_weight:.12g}" if is_relative else "")
        )
    if _repeats_rows(design):  # after constants such as a mean have been taken from the table
        weights = r_name(roles["weights"])
        is_used = " & ".join([f"!is.na({weights})", *known])
        arguments.append(
            f"subset = with(d, rep(seq_len(nrow(d)), ifelse({is_used}, {weights}, 0)))"
        )
    elif known:
        arguments.append(f"subset {given} {' & '.join(known)}")
    return f"{function}({', '.join(arguments)})"


def _as_column(name: str, design: Design) -> str:
    name = _computed(design).get(Node("name", name), name)
    return r_name(name) if name in design.rows.record.readings else name


def _in_nonempty_levels(design: Design) -> list[str]:
    """Tests for the levels that a model beside it lost. fixest drops its own."""
    response = _written(design.formula.response, design)
    return [
        f"ave({response}, {', '.join(map(r_name, one.column.split(':')))}, "
        "FUN = function(y) any(y > 0, na.rm = TRUE)) > 0"
        for one in design.findings
        if isinstance(one, AllZero) and not design.absorbed
    ]


def _call(name: str, *parts: Node) -> Node:
    return Node("call", name, parts, ("",) * len(parts))


def _in_r(node: Node, dates: set[str]) -> Node:
    """The Python spellings, and the defaults that differ, as R needs them."""
    is_test = node.kind == "chain" and node.tags[0] in COMPARISONS
    if (
        is_test
        and dates & set(node.names)
        and not any(p.is_call(*calendar.PARTS) for p in node.parts)
    ):
        days = {
            p: Node("number", repr(day_number(p.text)))
            for p in node.parts
            if p.kind == "text" and ":" in p.text
        }
        sides = (
            days.get(p) or (_call("as.Date", p) if p.kind == "text" else p) for p in node.parts
        )
        node = replace(node, parts=tuple(sides))
    is_named = any(part.kind == "text" for part in node.walk())
    if not (is_named or node.is_call(*CATEGORICAL, "I", "as.integer")):
        # Here a month stands for its number, which a factor in R does not.
        seasons = (part for part in node.parts if part.is_call(*calendar.SEASONS))
        node = node.with_nodes({part: _call("as.integer", part) for part in seasons})
    node = replace(node, parts=tuple(_in_r(part, dates) for part in node.parts))
    if node.kind == "number" and node.text == "inf":
        return Node("constant", "Inf")
    if node.kind != "call":
        return node
    first, *rest = node.parts
    if node.is_call("as.Date"):  # the columns hold days
        return _call("as.numeric", node) if first.kind == "text" else _call("floor", first)
    if node.is_call("C") and node.parts[-1].is_call("Treatment"):
        return _call("relevel", _call("factor", first), Node("text", rest[-1].parts[0].text))
    if node.is_call("relevel"):
        return replace(node, parts=(_call("factor", first), *rest))
    if node.is_call("power", "square"):
        exponent = Node("group", parts=tuple(rest)) if rest else Node("number", "2")
        return _call(
            "I", Node("chain", parts=(Node("group", parts=(first,)), exponent), tags=("^",))
        )
    if node.is_call("center"):
        return Node("call", "scale", (first, Node("constant", "FALSE")), ("", "scale"))
    if node.is_call(*summaries.OF_ONE, "quantile") and "na.rm" not in node.tags:
        parts = (*node.parts, Node("constant", "TRUE"))
        return replace(node, parts=parts, tags=(*node.tags, "na.rm"))
    return replace(node, text=_RENAMED.get(node.text, node.text))
