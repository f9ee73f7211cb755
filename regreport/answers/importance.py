"""Which variable accounts for the most, and how sure that order is."""

from dataclasses import dataclass

import numpy as np

from ..results.quantity import Said, phrase
from ..results.questions import Importance
from .estimation import Estimation
from .statement import Statement


@dataclass(frozen=True)
class ImportanceStatement(Statement):
    importance: Importance

    def said(self, estimation: Estimation) -> Said:
        shares = self.importance.shares
        top, *others = shares
        rivals = [share.variable.node for share in others[: len(others) - top.ahead_of]]
        is_settled = [share.ahead_of == len(others) - place for place, share in enumerate(shares)]
        settled = int(np.cumprod(is_settled).sum())
        if not top.interval.exists:
            order = phrase("order_unmeasured")
        elif rivals:
            order = phrase("order_uncertain", rivals=rivals)
        else:
            order = phrase("order_clear", settled=settled, count=len(shares))
        main = phrase(
            "importance_sentence",
            shares=[(share.variable.node, share.interval) for share in shares],
            total=estimation.summary.r_squared,
            rivals=rivals,
            is_narrow=top.interval.width < 0.05 or top.interval.estimate < 0.1,
        )
        facts = {"variable": top.variable.name, "clear": not rivals, **top.interval.ends}
        return Said("importance", [main, order], facts)
