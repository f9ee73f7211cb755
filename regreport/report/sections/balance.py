"""How alike the arms of a trial were."""

from ...diagnostics.checks.balance import Balance, Baseline
from .. import digits
from ..document import Block, Row, Table
from ..view import FitView
from .data import MOST_VARIABLES, cut_short

MOST_ARMS = 8  # across a page


def balance_blocks(v: FitView) -> list[Block]:
    balances = v.analysis.evidence.balances if v.analysis.evidence else []
    return [_table(v, balance) for balance in balances]


def _table(v: FitView, balance: Balance) -> Table:
    assigned, arms = balance.covariate, balance.arms[:MOST_ARMS]
    names = [v.level_of(assigned, value) for value in arms]
    if len(set(assigned.column.values)) > len(balance.arms):
        names = v.labels("lower_half", "upper_half")
    rows = [Row([v.words.label(v.count_key), *map(digits.count, balance.sizes[:MOST_ARMS]), ""])]
    rows += [_row(v, baseline) for baseline in balance.baselines]
    header = [v.words.label("variable"), *names, v.words.label("widest_gap")]
    caption = v.say("balance_caption", variable=v.name_of(assigned.node))
    facts = {"compared": len(balance.baselines), "hidden": len(balance.arms) - len(arms)}
    rows, align = cut_short(v.words, rows, MOST_VARIABLES), "l" + "r" * (len(arms) + 1)
    return Table(caption, header, rows, align, v.say("balance_note", **facts))


def _row(v: FitView, baseline: Baseline) -> Row:
    node, column = baseline.covariate.node, baseline.covariate.column
    name, means = v.naming.axis(node), baseline.means[:MOST_ARMS]
    cells = [v.mean_of(column, mean, bool(baseline.level)) for mean in means]
    if baseline.level:
        name = f"{name}: {v.naming.level(node, baseline.level)}"
    return Row([name, *cells, f"{baseline.gap:.2f}"])
