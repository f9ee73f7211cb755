"""How a model is coded changes no conclusion and no verdict, in any combination of options."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from helpers import fit
from pytest import approx
from scipy.special import expit

import regreport

SEEDS = range(24)
LEVELS = {"g": ["east", "north", "south", "west"], "h": ["no", "yes"]}
RIGHT_SIDES = (
    "x + z", "x + g", "x + z + g + h", "x * g + z", "x * h + g", "g * h + x", "x * z + h",
    "log(u) + g", "x + I(x^2) + g", "g",
)  # fmt: skip


@dataclass(frozen=True)
class Run:
    frame: pd.DataFrame
    response: str
    terms: list[str]
    options: dict
    absorbed: str = ""

    @property
    def formula(self):
        return f"{self.response} ~ {' + '.join(self.terms)}" + f" | {self.absorbed}" * bool(
            self.absorbed
        )

    def conclusions(self):
        try:
            result = fit(self.frame, self.formula, **self.options)
        except regreport.InputError:
            return {"verdict": "refused"}, {}
        stated = {(one["kind"], one.get("variable")): one for one in result["answer"]}
        clear = {key: one["clear"] for key, one in stated.items()}
        return {"verdict": result["verdict"], **clear}, {
            k: one.get("p_value") for k, one in stated.items()
        }


def random_frame(rng, family):
    firms, years = rng.choice([14, 30]), 8
    rows, (firm, year) = firms * years, np.divmod(np.arange(firms * years), years)
    g, h, team = rng.integers(4, size=rows), rng.integers(2, size=rows), rng.integers(5, size=rows)
    hidden = rng.choice([0, 0, 1]) * (team % 2 - 0.4)
    between = rng.choice([0, 1, 4]) * rng.normal(size=firms)[firm]
    x, z, u = rng.normal(size=rows) + hidden, rng.normal(size=rows), rng.lognormal(size=rows)
    drift = rng.normal(size=(firms, years)).cumsum(axis=1).ravel() / 2
    sizes = np.r_[rng.choice([0, 0.15, 0.4], 5), rng.choice([0, 0, 0, 0.3], 2)]
    signal = (
        sizes @ [x, z, g - 1.5, h, x * h, np.abs(z), drift]
        + hidden
        + 0.3 * rng.normal(size=firms)[firm]
    )
    exposure, trials = rng.uniform(1, 4, rows), rng.integers(8, 20, rows)
    y = {
        "linear": lambda: signal + rng.standard_t(6, rows),
        "robust": lambda: signal + rng.standard_t(3, rows),
        "logistic": lambda: rng.binomial(trials, expit(signal)),
        "poisson": lambda: rng.poisson(exposure * np.exp(signal / 2) * rng.gamma(9, 1 / 9, rows)),
    }[family]()
    return pd.DataFrame(
        {"y": y, "x": x + between, "z": z, "u": u, "exposure": exposure, "trials": trials}
        | {
            "g": np.array(LEVELS["g"])[g],
            "h": np.array(LEVELS["h"])[h],
            "w": rng.uniform(1, 3, rows),
        }
        | {"firm": [f"f{at:02}" for at in firm], "year": 2010 + year, "t": np.arange(rows)}
        | {"team": np.array(list("ABCDE"))[team], "k": rng.integers(1, 4, rows)}
    )


def random_run(seed, families=("linear", "logistic", "poisson", "robust")):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    family, right = families[seed % len(families)], pick(*RIGHT_SIDES)
    frame, terms = random_frame(rng, family), right.split(" + ")
    options = pick({}, {}, {"cluster": "firm"}, {"time": "t"}, {"cluster": ["firm", "year"]})
    response = pick("cbind(y, trials - y)", "I(2 * y > trials)") if family == "logistic" else "y"
    if family != "robust" and "cbind" not in response:
        kinds = {"precision": "w", "sampling": "w"} | (
            {} if "time" in options else {"frequency": "k"}
        )
        kind = pick("", "", *kinds)
        options |= {"weights": kinds[kind], "weight_kind": kind} if kind else {}
    terms += pick([], ["offset(log(exposure))" if family == "poisson" else "offset(u / 9)"])
    if "x * g" in right:
        options |= pick({}, {"compare": "x | g"})
    elif "g" in re.findall(r"\w+", right):
        options |= pick(
            {}, {"compare": "g"}, {"focus": "g"}, {"compare": "g | h"} if "g * h" in right else {}
        )
    return Run(frame, response, terms, options | {"family": family})


def with_other_references(run):
    used = {
        name: levels[-1]
        for name, levels in LEVELS.items()
        if name in re.findall(r"\w+", run.formula)
    }
    return replace(run, options=run.options | {"reference": used})


def in_another_order(run):
    terms = [" * ".join(term.split(" * ")[::-1]) for term in run.terms[::-1]]
    return replace(run, frame=run.frame.iloc[:, ::-1], terms=terms)


def in_other_units(run):
    frame = run.frame.assign(
        z=run.frame.z * 1e4 + 5e4, w=run.frame.w * 100, exposure=run.frame.exposure * 12
    )
    if run.options["family"] in ("linear", "robust"):
        frame = frame.assign(y=frame.y / 1000, u=frame.u / 1000)
    return replace(run, frame=frame)


def with_other_names(run):
    """The levels then sort the other way round."""
    frame = run.frame.rename(columns={"team": "Crew no."})
    for name in ("g", "h", "firm", "Crew no."):
        levels = sorted(frame[name].unique(), reverse=True)
        frame[name] = frame[name].map({level: f"k{at:02}x" for at, level in enumerate(levels)})
    return replace(run, frame=frame)


def assert_alike(one, other, tolerance):
    (conclusions, p_values), (others, other_p_values) = one.conclusions(), other.conclusions()
    assert others == conclusions, one.formula
    assert other_p_values == approx(p_values, rel=tolerance, abs=tolerance / 10), one.formula


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "recode", [with_other_references, in_another_order, in_other_units, with_other_names]
)
def test_recoding_changes_nothing(recode, seed):
    # In other units another round step is spoken of, which moves a curved effect a little.
    assert_alike(run := random_run(seed), recode(run), 0.2 if recode is in_other_units else 1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_absorbing_is_the_same_as_dummies(seed):
    run = random_run(seed, ("linear", "poisson"))
    if not {"focus", "compare"} & {*run.options}:
        names = dict.fromkeys(
            re.findall(r"\b[xzugh]\b", " ".join(t for t in run.terms if "offset" not in t))
        )
        run = replace(run, options=run.options | {"focus": list(names)})
    factors = ("firm", "firm + factor(year)", "factor(year)")[seed % 3]
    assert_alike(replace(run, terms=[*run.terms, factors]), replace(run, absorbed=factors), 0.05)
