"""Whether sets of comparisons, ratios and shares hold the truth, and what each question costs."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from joblib import Parallel, delayed
from speed import ADVERTISING, command_seconds

import regreport

RUNS = 1000
# Rows or clusters in each group, each group's standard deviation, and rows in a cluster.
GROUPS = [
    ((20, 20, 20), (1, 1, 1), 1),
    ((50, 10, 6), (1, 2, 3), 1),
    ((60, 30, 15, 10, 6, 6), (1, 1, 2, 2, 3, 3), 1),
    ((8, 8, 8), (1, 1, 1), 10),
    ((16, 8, 5, 5), (1, 1, 2, 2), 10),
]


def all_pairs_hold(seed, sizes, spreads, within):
    rng, group = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    unit = np.repeat(np.arange(len(group)), rng.integers(1, 2 * within, len(group)))
    x, shared = rng.normal(size=len(unit)), rng.normal(size=len(group))[unit]
    y = x + np.array(spreads)[group[unit]] * (shared + rng.normal(size=len(unit)))
    frame = pd.DataFrame({"y": y, "x": x, "g": group[unit], "unit": unit})
    options = {"compare": "g", "cluster": "unit" if within > 1 else None, "resamples": 0}
    found = regreport.analyze(frame, "y ~ x + factor(g)", **options).to_dict()["comparisons"]
    usual = [one["intervals"]["jackknife"] for one in found]
    return [all(one["lower"] < 0 < one["upper"] for one in own) for own in (usual, found)]


def ratio_and_shares_hold(seed, rows):
    """With independent predictors, a share is the variance that its term brings."""
    rng, slopes = np.random.default_rng(seed), np.array([1, 0.6, 0.3])
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=[*"abc"])
    frame["y"] = frame @ slopes + rng.normal(size=rows)
    options = {
        "contrast": "a / b",
        "importance": True,
        "methods": "pairs_percentile",
        "audit": False,
    }
    result = regreport.analyze(frame, "y ~ a + b + c", **options).to_dict()
    ratio, shares = (
        result["contrasts"][0],
        sorted(result["importance"], key=lambda s: s["variable"]),
    )
    truths = [1 / 0.6, *slopes**2 / (1 + slopes @ slopes)]
    return [
        np.nan if one["lower"] is None else one["lower"] < truth < one["upper"]
        for one, truth in zip([ratio, *shares], truths, strict=True)
    ]


def shares_of(function, *design):
    runs = Parallel(n_jobs=2)(delayed(function)(seed, *design) for seed in range(RUNS))
    return [f"{100 * share:.1f}" for share in np.nanmean(np.array(runs, float), axis=0)]


def parts_hold(seed, rows, per_cluster):
    """A gap of which one variable explains 1, and another nothing."""
    rng, team = np.random.default_rng(seed), np.arange(rows) // per_cluster
    shared = rng.normal(size=(3, team.max() + 1))[:, team] * (per_cluster > 1)
    g, (a, b, error) = team % 2, rng.normal(size=(3, rows)) + shared
    frame = pd.DataFrame({"g": g, "a": a + g, "b": b + g, "team": team, "y": g + (a + g) + error})
    options = {"cluster": "team"} if per_cluster > 1 else {"ignore": "team"}
    result = regreport.analyze(
        frame, "y ~ g + a + b", focus="g", beside="Raw", resamples=0, **options
    )
    found = zip(result.to_dict()["explained"], (1, 0), strict=True)
    return [one["lower"] <= truth <= one["upper"] for one, truth in found]


def solution_holds(seed, rows, fan):
    rng = np.random.default_rng(seed)
    x = np.r_[np.linspace(1, 10, rows), true := rng.uniform(2, 9)]
    y = 2 * x + rng.normal(size=rows + 1) * (x / 5) ** fan
    given = {"solve_for": "x", "predict": {"y": [y[-1], 2 * true]}}
    frame = pd.DataFrame({"x": x, "y": y})[:-1]
    one, mean = (
        regreport.analyze(frame, "y ~ x", resamples=0, **given)
        .predictions.fillna({"prediction_upper": np.inf})
        .itertuples()
    )
    return one.prediction_lower <= true <= one.prediction_upper, mean.lower <= true <= mean.upper


def cost_rows(output):
    command = [
        "-m",
        "regreport",
        "fit",
        ADVERTISING,
        "sales ~ youtube + facebook * region",
        "-o",
        output,
    ]
    plain = command_seconds(*command)
    for option in (
        ["--compare", "region"],
        ["--compare", "facebook | region"],
        ["--contrast", "facebook / youtube"],
        ["--importance"],
        ["--predict", ADVERTISING],
        ["--beside", "sales ~ facebook"],
    ):
        name = " ".join(option if option[0] == "--compare" else option[:1])
        yield f"`{name}`".replace("|", "\\|"), f"{command_seconds(*command, *option) / plain:.2f}"


if __name__ == "__main__":
    print_table(
        ["groups", "ordinary intervals", "those that hold together"],
        (
            (
                f"{n} {'clusters' if rows > 1 else 'rows'}, sd {sd}",
                *shares_of(all_pairs_hold, n, sd, rows),
            )
            for n, sd, rows in GROUPS
        ),
    )
    print_table(
        ["rows", "a ratio", "a share of 41%", "of 15%", "of 4%"],
        ((rows, *shares_of(ratio_and_shares_hold, rows)) for rows in (50, 200)),
    )
    print_table(
        ["rows", "in clusters of", "a large part", "a part of zero"],
        ((*sizes, *shares_of(parts_hold, *sizes)) for sizes in ((40, 1), (300, 1), (200, 10))),
    )
    print_table(
        ["standards", "scatter", "one reading", "an average"],
        (
            (rows, ("even", "a fan")[fan], *shares_of(solution_holds, rows, fan))
            for rows in (15, 60)
            for fan in (0, 1)
        ),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(["with", "time, against none"], cost_rows(Path(folder, "report.html")))
