"""The yardstick for a whole run: a statsmodels loop of 2,000 refits, and six scatter plots.

With a third argument, it also prints the summary and the plots as a PDF of that name.
"""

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
if sys.argv[3:]:
    import weasyprint

    plots = "".join(f'<img src="plot{number}.png" width="500">' for number in range(6))
    page = weasyprint.HTML(string=fit.summary().as_html() + plots, base_url=f"{sys.argv[2]}/")
    page.write_pdf(sys.argv[3])
