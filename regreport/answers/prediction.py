"""What the model predicts for the scenarios, and how well it predicts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..effects.predictions import estimand_of, scenario_of
from ..model.fit import Fit
from ..results.intervals import Interval
from ..results.quantity import Said, phrase
from ..results.questions import Predictions
from .estimation import Estimation
from .statement import Statement

MOST_SAID = 2  # scenarios with a sentence each; of more, the highest and the lowest are told


@dataclass(frozen=True)
class PredictionStatement(Statement):
    predictions: Predictions
    row: int
    is_first: bool

    def said(self, estimation: Estimation) -> Said:
        found, row = self.predictions, self.row
        (mean, case), count = found.worded(row), len(found.mean)
        scenario = scenario_of(estimation.model, found.columns, row)
        values = {"name": scenario, "mean": mean, "is_first": self.is_first}
        is_extreme = count > MOST_SAID
        opening = phrase(
            "extreme_prediction" if is_extreme else "prediction_clause", among=count, **values
        )
        phrases = [phrase("prediction_sentence", opening=opening, case=case, **values)]
        if found.extrapolates[row]:
            phrases.append(phrase("extrapolation_sentence"))
        ends = Interval(found.mean[row], found.lower[row], found.upper[row]).ends
        facts = {"row": row + 1, "clear": not found.extrapolates[row], **ends}
        return Said("prediction", phrases, facts, about=[scenario])


@dataclass(frozen=True)
class SolvedStatement(Statement):
    """The value of a predictor that goes with a given response."""

    predictions: Predictions
    row: int

    def said(self, estimation: Estimation) -> Said:
        found, row = self.predictions, self.row
        assert found.solved
        (mean, case), estimand = found.worded(row), estimand_of(estimation.model, found, row)
        phrases = [phrase("never_reached", name=estimand)]
        if np.isfinite(mean.estimate):
            like = case if case.exists else mean
            phrases = [phrase("solved_sentence", name=estimand, mean=like)]
            if np.isinf(mean.width):  # the data's own range then sets the digits
                seen = estimation.fit.design.columns[found.solved.unknown].values
                like = Interval(
                    mean.estimate, mean.estimate - np.ptp(seen), mean.estimate + np.ptp(seen)
                )
                phrases = [phrase("solved_unsure", name=estimand, like=like)]
            for macro, interval in (("solved_for_a_case", case), ("solved_on_average", mean)):
                if not np.isnan(interval.lower):
                    where = phrase(
                        "solved_range",
                        interval=interval,
                        like=interval if interval.exists else like,
                    )
                    phrases.append(phrase(macro, where=where))
            if np.isfinite(again := found.solved.again[row]):
                phrases.append(phrase("solved_again", value=again, like=like))
            phrases += [phrase("solved_in_pieces")] if found.solved.is_split[row] else []
            phrases += [phrase("extrapolation_sentence")] if found.extrapolates[row] else []
        is_clear = found.widest(row).exists and not found.extrapolates[row]
        facts = {"row": row + 1, "clear": is_clear, **mean.ends}
        return Said("prediction", phrases, facts, about=[estimand])


@dataclass(frozen=True)
class PredictionError(Statement):
    """The error on rows left out, beside that of predicting the average for every row."""

    predictions: Predictions
    told: Sequence[int]

    def said(self, estimation: Estimation) -> Said:
        found, design, scale = self.predictions, estimation.fit.design, estimation.model.scale
        y, shares = design.y, design.shares
        squares = (y - shares @ y) ** 2
        if design.family.takes_trials:  # a share's own trials differ from it
            squares += y * (1 - y)
        sizes = np.array([found.error, np.sqrt(shares @ squares)])
        if scale.kind in ("log", "chance"):  # in percent, or as Brier scores
            sizes = sizes**2 if scale.kind == "chance" else np.asarray(scale.change(sizes))
        phrases = [phrase("prediction_error", error=sizes[0], baseline=sizes[1])]
        if flagged := int(np.delete(found.extrapolates, self.told).sum()):
            phrases.append(phrase("other_extrapolations", flagged=flagged))
        return Said("prediction_error", phrases, {"clear": True, "estimate": found.error})


def told_rows(found: Predictions) -> list[int]:
    if len(rows := found.shown_rows) <= MOST_SAID:
        return rows
    ranked = sorted(rows, key=lambda row: -np.nan_to_num(found.mean[row], nan=-np.inf))
    return [ranked[0], ranked[-1]]


def prediction_statements(found: Predictions, fit: Fit) -> list[Statement]:
    rows = told_rows(found)
    if found.solved:
        return [SolvedStatement(found, row) for row in rows]
    statements: list[Statement] = [PredictionStatement(found, row, row == rows[0]) for row in rows]
    if not fit.is_perfect and np.isfinite(found.error):
        statements.append(PredictionError(found, rows))
    return statements
