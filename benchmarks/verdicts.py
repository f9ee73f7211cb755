"""How often page one's verdict is wrong, with every default on, and how well its remedy works."""

import numpy as np
from common import print_table
from joblib import Parallel, delayed
from worlds import WORLDS

import regreport

RUNS = 40


def share_wrong(result, truth):
    """Of the statements about x: an interval that misses, or a finding where there is nothing."""
    if truth is None:
        return 1
    wrong = []
    for said in result["answer"]:
        if said.get("variable", "").startswith("x") and said["lower"] is not None:
            said |= {end: np.log(ratio) for end, ratio in said.get("rate_ratio", {}).items()}
            true = truth * (said["step"] or {"size": 1})["size"]
            wrong.append(not said["lower"] <= true <= said["upper"] and (true or said["clear"]))
    return np.mean(np.array(wrong, bool)) if wrong else 0


def one_run(name, seed):
    world = WORLDS[name]
    frame = world.draw(np.random.default_rng(seed))
    result = regreport.analyze(frame, world.formula, **world.options).to_dict()
    grades = [result["verdict"] == grade for grade in ("sound", "caution", "problem")]
    cured = promise_kept = np.nan
    if remedy := result["remedy"]:
        rerun = regreport.analyze(frame, remedy["formula"], **remedy["options"]).to_dict()
        is_true = world.truth is None or not share_wrong(rerun, world.truth)
        cured = is_true and rerun["verdict"] != "problem"
        promise_kept = rerun["verdict"] == remedy["verdict"]
    return [*grades, grades[0] * share_wrong(result, world.truth), cured, promise_kept]


def row(name, runs):
    cured = runs[np.isfinite(runs[:, 4]), 4]
    shares = [*runs[:, :4].mean(axis=0), len(cured) / len(runs)]
    return [
        name,
        *(f"{100 * s:.0f}" for s in shares),
        f"{100 * cured.mean():.0f}" if len(cured) >= 20 else "",
    ]


if __name__ == "__main__":
    with Parallel(n_jobs=-1) as parallel:
        results = {
            name: np.array(parallel(delayed(one_run)(name, seed) for seed in range(RUNS)), float)
            for name in WORLDS
        }
    header = ["holds up", "with care", "do not rely", "green and wrong", "remedy given", "it works"]
    for is_right, title in ((True, "right models"), (False, "faulty models")):
        names = [name for name in WORLDS if WORLDS[name].is_right == is_right]
        print_table([title, *header], (row(name, results[name]) for name in names))
    kept = np.concatenate([runs[:, 5] for runs in results.values()])
    print(f"{np.nansum(kept):.0f} of {np.isfinite(kept).sum()} remedies had the promised verdict.")
