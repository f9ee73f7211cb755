"""Writes the files in this folder: two simulated sets, a logo, and statsmodels' public sets."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from statsmodels import datasets

HERE = Path(__file__).parent


def advertising(rows: int = 200) -> pd.DataFrame:
    """Sales rise with two channels and not with the third; the spread grows with the fit."""
    rng = np.random.default_rng(3)
    youtube, facebook = rng.uniform(5, 350, rows), rng.uniform(0, 60, rows)
    newspaper = rng.gamma(2, 10, rows) + 0.3 * facebook
    expected = 3.5 + 0.02 * youtube + 0.22 * facebook
    sales = expected + 0.014 * expected**2 * rng.standard_normal(rows)
    region = rng.choice(["East", "North", "South", "West"], rows)
    columns = {"youtube": youtube, "facebook": facebook, "newspaper": newspaper, "sales": sales}
    return pd.DataFrame(columns).round(2).assign(region=region)


def wages(rows: int = 500) -> pd.DataFrame:
    """A log response with a square, a factor and an interaction."""
    rng = np.random.default_rng(7)
    education, experience = rng.integers(9, 21, rows), rng.integers(0, 41, rows)
    sector = rng.choice(["private", "public"], rows, p=[0.6, 0.4])
    is_public = sector == "public"
    log_wage = 1.3 + 0.09 * education + 0.045 * experience - 0.0008 * experience**2
    log_wage += is_public * (0.42 - 0.04 * education) + 0.25 * rng.standard_normal(rows)
    columns = {"education": education, "experience": experience, "sector": sector}
    return pd.DataFrame({"wage": np.exp(log_wage).round(2), **columns})


def public_sets() -> dict[str, pd.DataFrame]:
    names = ("engel", "grunfeld", "macrodata", "anes96")
    sets = {name: getattr(datasets, name).load_pandas().data for name in names}
    macro = sets.pop("macrodata")
    quarters = [f"{year:.0f}Q{q:.0f}" for year, q in zip(macro.year, macro.quarter, strict=True)]
    sets["macro"] = macro[["infl", "unemp", "tbilrate"]].assign(quarter=quarters)
    voters = sets["anes96"]
    vote = np.where(voters.vote == 1, "Dole", "Clinton")
    sets["anes96"] = voters[["age", "educ", "income", "selfLR"]].assign(vote=vote)
    return sets


def logo() -> Image.Image:
    image = Image.new("RGBA", (360, 240))
    for step, shade in enumerate(("#9ccbc5", "#4f9f96", "#0f6b62")):
        box = (125 * step, 150 - 75 * step, 125 * step + 105, 239)
        ImageDraw.Draw(image).rounded_rectangle(box, 14, fill=shade)
    return image


if __name__ == "__main__":
    for name, frame in {"advertising": advertising(), "wages": wages(), **public_sets()}.items():
        frame.to_csv(HERE / f"{name}.csv", index=False, float_format="%.12g", lineterminator="\n")
    logo().save(HERE / "logo.png", optimize=True)
