"""The rows with a missing value beside those that were used, and how alike a trial's arms were."""

from collections.abc import Sequence

from ...core.column import date_text
from ...results.checks import Balance, Imbalance
from ...results.estimands import Setting
from ..document import Block, Paragraph, Row, Table, Text
from ..text import digits
from ..text.stated import setting_name
from ..text.view import FitView
from .data import MOST_VARIABLES, cut_short

MOST_ROWS = 15
MOST_ARMS = 8  # across a page


def imbalance_blocks(v: FitView) -> list[Block]:
    if not (checks := v.results.checks):
        return []
    blocks: list[Block] = []
    if checks.left_out is not None:
        blocks.append(Paragraph(v.tell([checks.left_out_meaning])))
    if checks.left_out:
        blocks.append(_left_out(v, checks.left_out))
    return [*blocks, *(_balance(v, balance) for balance in checks.balances)]


def _cells(v: FitView, imbalance: Imbalance) -> list[str]:
    """Its name and its means."""
    node, level, means = imbalance.node, imbalance.level, imbalance.means[:MOST_ARMS]
    if level:
        return [
            f"{v.naming.axis(node)}: {v.naming.level(node, level)}",
            *map(digits.percent, means),
        ]
    if imbalance.is_date:
        return [v.naming.axis(node), *(date_text(round(mean)) for mean in means)]
    return [v.naming.axis(node), *(digits.beside(mean, imbalance.spread / 3) for mean in means)]


def _left_out(v: FitView, differences: Sequence[Imbalance]) -> Table:
    rows = [
        Row(
            [
                *_cells(v, one),
                digits.count(one.count),
                digits.to_place(one.gap, 2),
                digits.p_value(one.p_value),
            ]
        )
        for one in sorted(differences, key=lambda one: -abs(one.gap))
    ]
    header = v.labels("variable", "used", "left_out", "with_a_value", "gap", "p")
    return Table(v.say("left_out_caption"), header, cut_short(v.words, rows, MOST_ROWS), "lrrrrr")


def _balance(v: FitView, balance: Balance) -> Table:
    arms = [Setting(balance.variable, value) for value in balance.arms[:MOST_ARMS]]
    names: list[Text] = [setting_name(arm, v.naming) for arm in arms]
    if balance.is_halved:
        names = v.labels("lower_half", "upper_half")
    rows = [Row([v.words.label(v.count_key), *map(digits.count, balance.sizes[:MOST_ARMS]), ""])]
    rows += [Row([*_cells(v, one), f"{one.gap:.2f}"]) for one in balance.baselines]
    header = [v.words.label("variable"), *names, v.words.label("widest_gap")]
    caption = v.say("balance_caption", variable=balance.variable.node)
    facts = {"compared": len(balance.baselines), "hidden": len(balance.arms) - len(arms)}
    rows, align = cut_short(v.words, rows, MOST_VARIABLES), "l" + "r" * (len(arms) + 1)
    return Table(caption, header, rows, align, v.say("balance_note", **facts))
