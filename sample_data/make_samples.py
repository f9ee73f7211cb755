"""Writes the files in this folder: simulated sets, a logo, and statsmodels' public sets."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from scipy.signal import lfilter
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


def trial(rows: int = 150) -> pd.DataFrame:
    """Coaching takes off 3 kg more than usual care does, and the app 1.5 kg."""
    rng = np.random.default_rng(4)
    arm = rng.permutation(np.resize(["usual", "app", "coach"], rows))
    before, age = rng.normal(92, 11, rows), rng.integers(25, 66, rows)
    loss = 1 + 1.5 * (arm == "app") + 3 * (arm == "coach") + 3.5 * rng.standard_normal(rows)
    return pd.DataFrame({"arm": arm, "age": age, "before": before, "after": before - loss}).round(1)


def pay(rows: int = 420) -> pd.DataFrame:
    """Men hold more of the senior posts, and earn 4% more in any post."""
    rng = np.random.default_rng(2)
    is_man, tenure = rng.random(rows) < 0.55, rng.integers(0, 26, rows)
    step = np.digitize(0.05 * tenure + 0.5 * is_man + rng.standard_normal(rows), [0.7, 1.8])
    log_pay = 10.6 + 0.24 * step + 0.008 * tenure + 0.04 * is_man + rng.normal(0, 0.1, rows)
    grade, sex = np.array(["Junior", "Mid", "Senior"])[step], np.where(is_man, "Male", "Female")
    return pd.DataFrame(
        {"salary": np.exp(log_pay).round(-2), "sex": sex, "grade": grade, "tenure": tenure}
    )


def campaign(rows: int = 156) -> pd.DataFrame:
    """Television works over two weeks, 2.6 in all, and search in one, at 1.5."""
    rng = np.random.default_rng(5)
    tv, search = rng.uniform(0, 40, rows + 1), rng.uniform(5, 30, rows)
    noise = np.convolve(rng.normal(0, 14, rows + 1), [1, 0.4], "valid")
    sales = 300 + 1.6 * tv[1:] + tv[:-1] + 1.5 * search + noise
    week = pd.date_range("2024-01-01", periods=rows, freq="7D").date
    return pd.DataFrame({"week": week, "sales": sales, "tv": tv[1:], "search": search}).round(1)


def survey(rows: int = 400) -> pd.DataFrame:
    """Ratings that share a halo. Support matters most, and the website not at all."""
    rng = np.random.default_rng(6)
    halo, names = (
        rng.standard_normal((rows, 1)),
        ["support", "price", "quality", "delivery", "website"],
    )
    scores = (5.5 + 0.8 * halo + 1.4 * rng.standard_normal((rows, 5))).round().clip(1, 10)
    overall = 0.8 + scores @ [0.42, 0.2, 0.18, 0.06, 0] + rng.standard_normal(rows)
    return pd.DataFrame(scores, columns=names).assign(satisfaction=overall.round().clip(1, 10))


def houses(rows: int = 260) -> pd.DataFrame:
    rng = np.random.default_rng(8)
    area, age = np.exp(rng.normal(4.8, 0.3, rows)).round(), rng.integers(0, 81, rows)
    district = rng.integers(3, size=rows)
    log_price = 8.9 + 0.82 * np.log(area) - 0.002 * age + np.array([0.2, 0, 0.1])[district]
    price = np.exp(log_price + rng.normal(0, 0.09, rows)).round(-3)
    names = np.array(["Centre", "East", "Harbour"])[district]
    return pd.DataFrame({"price": price, "area": area, "age": age, "district": names})


def claims(rows: int = 300) -> pd.DataFrame:
    """Fleets with a tracker claim 25% less per vehicle, and vary far more than Poisson counts."""
    rng = np.random.default_rng(9)
    vehicles, age = rng.integers(5, 120, rows), rng.uniform(1, 9, rows).round(1)
    tracker = rng.random(rows) < vehicles / 140
    mean = 0.2 * vehicles * 0.75**tracker * np.exp(0.05 * age) * rng.gamma(6, 1 / 6, rows)
    columns = {"vehicles": vehicles, "tracker": np.where(tracker, "yes", "no"), "age": age}
    return pd.DataFrame({"claims": rng.poisson(mean), **columns})


def deliveries(rows: int = 90) -> pd.DataFrame:
    """Each kilometre takes 2 minutes. Four short trips have their distance in the wrong unit."""
    rng = np.random.default_rng(10)
    km = rng.uniform(2, 30, rows)
    minutes, wrong = 8 + 2 * km + rng.normal(0, 5, rows), np.argsort(abs(km - 8))[:4]
    km[wrong] *= 10
    return pd.DataFrame({"minutes": minutes, "km": km}).round(1)


def staff(rows: int = 600) -> pd.DataFrame:
    """The least engaged skip the question on workload, so the complete rows understate its link."""
    rng = np.random.default_rng(11)
    workload = np.clip(rng.normal(4, 1.4, rows), 1, 7).round()
    site = rng.choice(["depot", "office", "shop"], rows)
    years = rng.gamma(2, 3, rows).round(1)
    engagement = 80 - 5 * workload + 6 * (site == "office") + rng.normal(0, 9, rows)
    frame = pd.DataFrame({"engagement": engagement.round(), "workload": workload, "site": site})
    frame["workload"] = frame.workload.mask(rng.logistic(size=rows) < (55 - engagement) / 6)
    return frame.assign(site=frame.site.mask(rng.random(rows) < 0.08), years=years)


def stores(count: int = 48, years: int = 9) -> pd.DataFrame:
    """Stores join a scheme in three waves. It adds 4 at once, and 2 more with each year."""
    rng = np.random.default_rng(12)
    store, year = np.divmod(np.arange(count * years), years)
    since = year - np.array([3, 5, 7, years])[store % 4]
    gain = (since >= 0) * (4 + 2 * since)
    sales = rng.normal(100, 12, count)[store] + 1.5 * year + gain + rng.normal(0, 4, len(year))
    scheme = np.where(since >= 0, "yes", "no")
    frame = pd.DataFrame({"store": [f"S{n + 1:02}" for n in store], "year": 2016 + year})
    return frame.assign(scheme=scheme, sales=sales.round(1))


def orders(months: int = 84) -> pd.DataFrame:
    """A trend, a season, and errors that carry over."""
    rng, month = np.random.default_rng(13), np.arange(months)
    errors = lfilter([1], [1, -0.6], rng.normal(0, 14, months))
    count = 400 + 2.5 * month + 45 * np.sin(month * np.pi / 6) + errors
    dates = pd.date_range("2018-01-01", periods=months, freq="MS")
    return pd.DataFrame({"month": dates.strftime("%Y-%m"), "orders": count.round().astype(int)})


def calibration() -> pd.DataFrame:
    """Six standards, each read eight times. A milligram per litre adds 0.052 to the absorbance."""
    nitrate = np.repeat([0.5, 2, 4, 8, 12, 16], 8)
    absorbance = 0.02 + 0.052 * nitrate + np.random.default_rng(14).normal(0, 0.012, len(nitrate))
    return pd.DataFrame({"nitrate": nitrate, "absorbance": absorbance.round(3)})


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
    simulated = (advertising, wages, trial, pay, campaign, survey, houses, claims, deliveries)
    simulated += (staff, stores, orders, calibration)
    for name, frame in ({make.__name__: make() for make in simulated} | public_sets()).items():
        frame.to_csv(HERE / f"{name}.csv", index=False, float_format="%.12g", lineterminator="\n")
    logo().save(HERE / "logo.png", optimize=True)
