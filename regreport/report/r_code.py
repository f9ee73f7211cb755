"""R code that reproduces a model's estimates and classical intervals."""

import re
from dataclasses import replace

from ..core.findings import RowsLagged
from ..core.options import Options
from ..data.files.header import name_key
from ..formula import calendar, summaries
from ..formula.functions import CATEGORICAL
from ..formula.nodes import COMPARISONS, Node, Shifted
from ..formula.operators import day_number
from ..model.design import Design
from ..model.lags import series_column
from .document import Block, Code, Paragraph, plain
from .r_reading import conversions, needs_tidying, r_name, r_text, reading
from .wording import Words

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
_COUNTS = {
    "units": "{0}",
    "months": "with(as.POSIXlt(.Date({0})), 12 * year + mon)",
    "weekdays": "5 * (({0} + 3) %/% 7) + ({0} + 3) %% 7",
}


def r_blocks(design: Design, options: Options, words: Words, group: str) -> list[Block]:
    is_frame = design.rows.source.kind == "frame"
    formula, record = design.formula, design.rows.record
    lines = [f"# {plain(words.say('r_frame'))}" if is_frame else reading(design, options.header)]
    trees = [*formula.nodes, record.condition]
    called = {node.text for tree in trees if tree for node in tree.walk() if node.kind == "call"}
    lines += ["library(splines)"] * bool(called & {"bs", "ns"})
    lines += [f"{name} <- function(d) {body}" for name, body in _CALENDAR.items() if name in called]
    tests = [_written(record.condition, design)] if record.condition else []
    tests += [f"{r_name(options.by or '')} %in% {r_text(group)}"] if group else []
    lines += conversions(design, " & ".join(f"({test})" if tests[1:] else test for test in tests))
    lines += _references(design, options) + _lags(design)
    if _repeats_rows(design):
        weights = f"d${r_name(design.rows.roles['weights'])}"
        lines.append(f"d <- d[rep(seq_len(nrow(d)), replace({weights}, is.na({weights}), 0)), ]")
    interval = f"{design.family.r_intervals}(fit, level = {options.level})"
    lines += [
        f"d${r_name(n)} <- with(d, {_written(x, design)})" for x, n in _computed(design).items()
    ]
    lines += [f"fit <- {_model_call(design)}", f"summary(fit); {interval}"]
    return [
        Paragraph(
            words.say(
                "r_intro", untidy=needs_tidying(design), robust=design.family.name == "robust"
            )
        ),
        Code("\n".join(lines)),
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
    series = f"d${r_name(own)}, " if (own := series_column(roles)) else ""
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
    """What fixest must be given as a column: it has a lag() of its own."""
    names = (name for name in design.columns if isinstance(name, Shifted) and design.absorbed)
    return {Node("name", name): re.sub(r"\W+", "_", name).strip("_") for name in names}


def _model_call(design: Design) -> str:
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

    right = [":".join(map(written, term)) for term in formula.terms]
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
    own = {*design.columns, *map(str, formula.nodes), roles.get("weights")}
    lagged = [n for f in design.findings if isinstance(f, RowsLagged) for n in f.columns]
    known = [
        f"!is.na({r_name(name) if name in design.rows.record.readings else name})"
        for name in (*design.rows.lost, *lagged)
        if name not in own
    ]
    if "weights" in roles and not _repeats_rows(design):
        weights = r_name(roles["weights"])
        is_relative = design.rows.weight_kind == "sampling"
        arguments.append(
            f"weights {given} {weights}" + f" / {design.rows.mean_weight:.12g}" * is_relative
        )
    arguments += [f"subset {given} {' & '.join(known)}"] if known else []
    return f"{function}({', '.join(arguments)})"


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
