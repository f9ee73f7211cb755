"""Page one and the terminal summary of unlike runs. Run this file to renew them.

A snapshot guards the wording, and proves no number.
"""

import html
import re
from pathlib import Path

from helpers import SAMPLES

import regreport

FOLDER = Path(__file__).parent / "snapshots"
LOGISTIC, POISSON = {"family": "logistic"}, {"family": "poisson"}
BY_FIRM = {"cluster": "firm", "time": "year"}
SCENARIOS = {"predict": SAMPLES / "scenarios.csv"}
FOR_SALE = {"predict": SAMPLES / "for_sale.csv", "id": "lot"}
SAMPLED = {"weights": "education", "weight_kind": "sampling"}
RAW_GAP = {"focus": "sex", "beside": "log(salary) ~ sex"}
RUNS = {
    "one-slope": ("advertising", "sales ~ facebook", {"resamples": 200}),
    "three-slopes": ("advertising", "sales ~ youtube + facebook + newspaper", {}),
    "interaction": ("advertising", "sales ~ youtube * facebook", {}),
    "scenarios": ("advertising", "sales ~ youtube + facebook", SCENARIOS),
    "by-group": ("advertising", "sales ~ facebook", {"by": "region"}),
    "mean-only": ("advertising", "sales ~ 1", {}),
    "elasticity": ("engel", "log(foodexp) ~ log(income)", {}),
    "uneven-spread": ("engel", "foodexp ~ income", {}),
    "precision-weights": ("engel", "foodexp ~ income", {"weights": "income"}),
    "percent": ("wages", "log(wage) ~ education + sector", {"units": {"education": "years"}}),
    "imputed": ("staff", "engagement ~ workload + site", {"impute": True}),
    "staggered": ("stores", "sales ~ scheme | store + year", {}),
    "forecast": (
        "orders",
        "orders ~ month + month(month)",
        {"time": "month", "predict": SAMPLES / "next_months.csv"},
    ),
    "curve": ("wages", "wage ~ education + poly(experience, 2)", {}),
    "threshold": ("wages", "wage ~ I(education >= 16)", {}),
    "slope-by-group": ("wages", "wage ~ education * sector", {"compare": "education | sector"}),
    "sampling-weights": ("wages", "wage ~ sector", SAMPLED),
    "trial": ("trial", "after ~ arm + before", {"randomised": "arm", "compare": "arm"}),
    "pay-gap": ("pay", "log(salary) ~ sex + grade + tenure", RAW_GAP),
    "omitted-group": ("pay", "salary ~ sex", {}),
    "drivers": ("survey", "satisfaction ~ .", {"importance": True, "resamples": 200}),
    "valuation": ("houses", "log(price) ~ log(area) + district", FOR_SALE),
    "channels": ("campaign", "sales ~ tv + search", {"time": "week", "contrast": "tv - search"}),
    "lags": ("campaign", "sales ~ tv + lag(tv)", {"time": "week"}),
    "lasting-effect": ("campaign", "sales ~ lag(sales) + search", {"time": "week"}),
    "trend": ("campaign", "sales ~ week", {}),
    "wandering-series": ("macro", "infl ~ unemp", {"time": "quarter"}),
    "absorbed": ("grunfeld", "invest ~ value + capital | firm + year", BY_FIRM),
    "undeclared-clusters": ("grunfeld", "invest ~ value", {}),
    "chance": ("anes96", "vote ~ selfLR + age", LOGISTIC),
    "rate": ("claims", "claims ~ tracker + age + offset(log(vehicles))", POISSON),
    "outliers": ("deliveries", "minutes ~ km", {}),
    "robust": ("deliveries", "minutes ~ km", {"family": "robust"}),
    "selection": ("survey", "satisfaction ~ .", {"call": regreport.select, "resamples": 100}),
    "statistic": ("wages", "median(wage)", {"call": regreport.bootstrap, "resamples": 500}),
}


def page_one(report):
    """The first section's text, a block to a line, without its charts."""
    section = re.search(r"(?s)<section.*?</section>", report.render("html").decode())[0]
    section = " ".join(re.sub(r"(?s)<svg.*?</svg>", "", section).split())
    blocks = re.split(
        r"</(?:h\d|p|li|tr|caption|figcaption|pre)>",
        re.sub("</t[dh]>|(?=<span)", " ", section),
    )
    lines = (" ".join(html.unescape(re.sub("<.*?>", "", block)).split()) for block in blocks)
    return "\n".join(filter(None, lines))


def snapshot(name):
    data, subject, options = RUNS[name]
    options = {"resamples": 0} | options
    report = options.pop("call", regreport.analyze)(SAMPLES / f"{data}.csv", subject, **options)
    summary = str(report).replace(str(SAMPLES / "_")[:-1], "")
    return f"PAGE ONE\n\n{page_one(report)}\n\nTERMINAL\n\n{summary.rstrip()}\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in RUNS:
        (FOLDER / f"{name}.txt").write_text(snapshot(name), encoding="utf-8")
