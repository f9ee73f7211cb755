"""On pure noise, an honest prediction error does not beat that of the mean."""

import numpy as np
import pandas as pd
from common import print_table
from joblib import Parallel, delayed

import regreport

SAMPLES = 200


def errors_against_the_mean(rows, terms, seed):
    noise = pd.DataFrame(np.random.default_rng(seed).standard_normal((rows, terms + 1)))
    errors = regreport.select(noise.add_prefix("x"), "x0 ~ .", resamples=0).to_dict()["rmse"]
    return errors["apparent"] / errors["cv_mean_only"], errors["cv"] / errors["cv_mean_only"]


def table_row(rows, terms):
    calls = (delayed(errors_against_the_mean)(rows, terms, seed) for seed in range(SAMPLES))
    return rows, terms, *(f"{ratio:.3f}" for ratio in np.mean(Parallel(n_jobs=-1)(calls), axis=0))


if __name__ == "__main__":
    header = ["rows", "terms", "on the fitted rows", "cross-validated"]
    print_table(header, (table_row(*size) for size in ((30, 10), (100, 10), (100, 25))))
