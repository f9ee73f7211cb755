"""What comes next, and how such forecasts did in the past."""

from dataclasses import dataclass

import numpy as np

from ..core.column import looks_like_year
from ..results.periods import Forecast
from ..results.quantity import Said, phrase
from .estimation import Estimation
from .statement import Statement


@dataclass(frozen=True)
class ForecastStatement(Statement):
    forecast: Forecast
    row: int

    def said(self, estimation: Estimation) -> Said:
        found, ahead, row = self.forecast.predictions, self.forecast.ahead, self.row
        mean, case = found.worded(row)
        is_count = ahead.kind == "number" and not looks_like_year(ahead.values[row])
        facts = {"row": row + 1, "clear": not found.extrapolates[row], **mean.ends}
        return Said(
            "prediction",
            [
                phrase(
                    "forecast_sentence", when=self.forecast.when(row), is_count=is_count, case=case
                )
            ],
            facts,
        )


@dataclass(frozen=True)
class Backtest(Statement):
    forecast: Forecast

    def said(self, estimation: Estimation) -> Said:
        found, scale = self.forecast, estimation.model.scale
        sizes = np.sqrt([np.mean(found.errors**2), np.mean(found.naive_errors**2)])
        error, naive = np.asarray(scale.change(sizes)) if scale.kind == "log" else sizes
        text = phrase(
            "backtest", error=error, naive=naive, reach=len(found.errors), season=found.season
        )
        return Said(
            "prediction_error", [text], {"clear": True, "estimate": found.predictions.error}
        )


def forecast_statements(found: Forecast) -> list[Statement]:
    """The nearest period and the furthest. Page one has a table of those between."""
    rows = dict.fromkeys([int(found.ahead.values.argmin()), int(found.ahead.values.argmax())])
    statements: list[Statement] = [ForecastStatement(found, row) for row in rows]
    return [*statements, Backtest(found)] if len(found.errors) else statements
