"""The yardstick for a whole run: a statsmodels loop of 2,000 refits, and six scatter plots."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm

data = pd.read_csv(sys.argv[1])
x, y = sm.add_constant(data[["facebook"]].to_numpy()), data.sales.to_numpy()
fit = sm.OLS(y, x).fit()
rng = np.random.default_rng(1)
draws = []
for _ in range(2000):
    rows = rng.integers(len(y), size=len(y))
    draws.append(sm.OLS(y[rows], x[rows]).fit().params)
print(np.percentile(draws, [2.5, 97.5], axis=0))
for number, values in enumerate([y, fit.resid, abs(fit.resid), x[:, 1], np.sort(y), fit.resid**2]):
    figure, axes = plt.subplots()
    axes.scatter(fit.fittedvalues, values)
    figure.savefig(f"{sys.argv[2]}/plot{number}.png")
    plt.close(figure)
