"""Writes unlike reports to look at: gallery.py FOLDER [.pdf .docx ...] [NAME ...]

The data that are not in sample_data are simulated here.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import linear_data

import regreport

SAMPLES = Path(__file__).parent.parent / "sample_data"


def shops(columns, levels, rows=240):
    """A response, a number and a factor, under the given names."""
    rng = np.random.default_rng(3)
    x, group = rng.uniform(1, 20, rows), rng.integers(len(levels), size=rows)
    y = 40 + 1.5 * x + 3 * np.sin(1 + 2 * group) + rng.normal(0, 4, rows)
    return pd.DataFrame(dict(zip(columns, (y, x, np.array(levels)[group]), strict=True)))


def offers(rows=4000):
    rng = np.random.default_rng(4)
    offer = rng.integers(2, size=rows)
    return pd.DataFrame({"offer": offer, "bought": rng.random(rows) < 0.018 + 0.02 * offer})


def firms(count=51, years=12):
    rng = np.random.default_rng(5)
    firm, year = np.divmod(np.arange(count * years), years)
    training = rng.gamma(9, 3, len(firm)) + firm % 7
    output = 300 + 20 * np.sin(firm) + 2 * year + 0.6 * training + rng.normal(0, 9, len(firm))
    names = [f"Plant {number + 1}" for number in firm]
    return pd.DataFrame(
        {"plant": names, "year": 2012 + year, "training": training, "output": output}
    )


LONG = (
    "Net revenue from returning customers after discounts and refunds",
    "Spending on regional radio and outdoor advertising in the quarter before",
    "Administrative region of the nearest distribution warehouse",
)
REGIONS = (
    "Mecklenburg-Vorpommern",
    "Nordrhein-Westfalen",
    "Brandenburg",
    "Niedersachsen",
)
FEW = pd.DataFrame({"price": [4, 5, 5.5, 6, 7, 8], "sold": [212, 190, 196, 171, 150, 139]})
REPORTS = {
    "simple": ("advertising.csv", "sales ~ facebook", {"logo": SAMPLES / "logo.png"}),
    "six-rows": (FEW, "sold ~ price", {"units": {"price": "$"}}),
    "forty-coefficients": (linear_data(600, 39), "y ~ .", {}),
    "panel": (firms(), "output ~ training | plant + year", {"cluster": "plant"}),
    "many-levels": (firms(), "output ~ plant", {}),
    "trial": (
        "trial.csv",
        "after ~ arm + before + age",
        {
            "randomised": "arm",
            "reference": {"arm": "usual"},
            "labels": {"after": "final weight", "before": "first weight", "arm": "programme"},
            "units": {"after": "kg"},
        },
    ),
    "offer": (offers(), "bought ~ offer", {"family": "logistic"}),
    "pay-gap": ("pay.csv", "log(salary) ~ sex + grade + tenure", {"focus": "sex", "beside": "Raw"}),
    "several": ("advertising.csv", "sales ~ youtube + facebook + newspaper + region", {}),
    "forecast": (
        "orders.csv",
        "orders ~ month + month(month)",
        {"time": "month", "predict": SAMPLES / "next_months.csv"},
    ),
    "policy": ("stores.csv", "sales ~ scheme | store + year", {"event_study": "scheme"}),
    "imputed": ("staff.csv", "engagement ~ workload + site", {"impute": True}),
    "calibration": (
        "calibration.csv",
        "absorbance ~ nitrate",
        {
            "solve_for": "nitrate",
            "predict": SAMPLES / "readings.csv",
            "id": "well",
            "units": {"nitrate": "mg/L"},
        },
    ),
    "counts": (
        "claims.csv",
        "claims ~ tracker + offset(log(vehicles))",
        {"family": "poisson", "units": {"vehicles": "vehicles"}},
    ),
    "predictions": (
        "houses.csv",
        "log(price) ~ log(area) + age + district",
        {"predict": SAMPLES / "for_sale.csv", "id": "lot", "units": {"price": "$", "area": "m²"}},
    ),
    "long-names": (shops(LONG, REGIONS), "`{}` ~ `{}` + `{}`".format(*LONG), {}),
    "korean": (shops(("매출", "광고비", "지역"), ("서울", "부산")), "매출 ~ 광고비 + 지역", {}),
    "hebrew": (shops(("מכירות", "פרסום", "אזור"), ("צפון", "דרום")), "מכירות ~ פרסום + אזור", {}),
}

if __name__ == "__main__":
    folder, *wanted = sys.argv[1:]
    suffixes = [word for word in wanted if word.startswith(".")] or [".pdf", ".html"]
    for name in [word for word in wanted if word in REPORTS] or REPORTS:
        data, formula, options = REPORTS[name]
        data = SAMPLES / data if isinstance(data, str) else data
        report = regreport.analyze(data, formula, **options)
        print(*report.save(*(Path(folder, name + suffix) for suffix in suffixes)))
