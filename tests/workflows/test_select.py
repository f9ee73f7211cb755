"""Searches against refitting every candidate model."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, fit, keys, least_squares, line_data
from pytest import approx
from sklearn.linear_model import lars_path

import regreport


def correlated(seed, rows=60):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, 6)) + rng.standard_normal((rows, 1))
    frame = pd.DataFrame(x, columns=list("abcdef")).assign(g=rng.choice(list("pqrs"), rows))
    return frame.assign(
        y=x @ [0.6, -0.5, 0.3, 0.2, 0, 0] + 0.7 * (frame.g == "q") + rng.normal(size=rows)
    )


def select(frame, formula="y ~ .", **options):
    return regreport.select(frame, formula, **{"resamples": 0} | options).to_dict()


def matrix(frame, terms):
    columns = (
        pd.get_dummies(frame[list(terms)], drop_first=True, dtype=float) if terms else frame[[]]
    )
    return np.column_stack([np.ones(len(frame)), columns])


def score(frame, terms, penalty):
    x = matrix(frame, terms)
    residuals = frame.y - x @ least_squares(x, frame.y)
    return len(frame) * np.log(residuals @ residuals) + penalty * x.shape[1]


def stepwise(frame, start):
    path = [set(start)]
    for _ in range(7):
        moves = [path[-1] ^ {term} for term in "abcdefg" if (term in path[-1]) == bool(start)]
        path.append(min(moves, key=lambda terms: score(frame, terms, 2)))
    return path


@pytest.mark.parametrize("seed", range(4))
def test_searches_equal_refitting(seed):
    frame = correlated(seed)
    paths = {
        "forward": stepwise(frame, ""),
        "backward": stepwise(frame, "abcdefg"),
        "exhaustive": [set(c) for size in range(8) for c in combinations("abcdefg", size)],
    }
    selection = select(frame)["selection"]
    for search, path in paths.items():
        for criterion, penalty in (("aic", 2), ("bic", np.log(60))):
            best = min(path, key=lambda terms, penalty=penalty: score(frame, terms, penalty))
            assert set(selection[search][criterion]) == best


def test_lasso_orders_terms_by_their_entry():
    frame = correlated(1).drop(columns="g")
    x = frame[list("abcdef")]
    entry = (
        lars_path(((x - x.mean()) / x.std()).to_numpy(), frame.y.to_numpy(), method="lasso")[2] != 0
    ).argmax(axis=1)
    order = list(x.columns[np.argsort(entry)])
    best = min((order[:size] for size in range(7)), key=lambda terms: score(frame, terms, 2))
    assert set(select(frame)["selection"]["lasso"]["aic"]) == set(best)


def test_an_interaction_keeps_its_main_effects():
    frame = correlated(0).assign(y=lambda d: d.y / 10 + d.e * d.f)
    for by_criterion in select(frame, "y ~ a + e * f")["selection"].values():
        assert {"e", "f", "e:f"} <= set(by_criterion["bic"]) & set(by_criterion["cv"])


def test_cross_validation_repeats_the_search_without_each_row():
    frame = correlated(2, 40).assign(g=lambda d: d.a**2)
    errors = []
    for row in range(40):
        rest = frame.drop(index=row)
        terms = sorted(min(stepwise(rest, ""), key=lambda t, rest=rest: score(rest, t, np.log(39))))
        errors.append(
            frame.y[row] - matrix(frame, terms)[row] @ least_squares(matrix(rest, terms), rest.y)
        )
    assert select(frame, folds=40)["rmse"]["cv"] == approx(np.sqrt(np.mean(np.square(errors))))


def test_pure_noise_does_not_beat_the_mean():
    rng = np.random.default_rng(0)
    noise = (
        pd.DataFrame(rng.standard_normal((40, 9)), columns=[*"abcdefgh", "y"]) for _ in range(25)
    )
    errors = pd.DataFrame([select(frame)["rmse"] for frame in noise]).mean()
    assert errors.apparent < errors.cv_mean_only < errors.cv


def test_folds_keep_clusters_together():
    """With copies of its rows in other folds, a model of noise would seem to predict."""
    once = pd.DataFrame(
        np.random.default_rng(1).standard_normal((15, 11)), columns=[*"abcdefghij", "y"]
    )
    copies = pd.concat([once.assign(firm=range(15))] * 10)
    leaky, honest = select(copies, "y ~ . - firm")["rmse"], select(copies, cluster="firm")["rmse"]
    assert (
        leaky["cv"] < 0.8 * leaky["cv_mean_only"] and honest["cv"] > 0.95 * honest["cv_mean_only"]
    )


def test_validation_error_is_that_of_the_printed_formula():
    frame, new = line_data().assign(noise=np.cos(np.arange(60))), line_data(seed=9).assign(noise=0)
    result = select(frame, validation=new, resamples=200)
    b = estimates(fit(frame, result["recommended"]["formula"]))
    errors = result["rmse"]
    assert errors["validation"] == approx(np.sqrt(np.mean((new.y - matrix(new, "xz") @ b) ** 2)))
    blend = 0.368 * errors["apparent"] ** 2 + 0.632 * errors["out_of_bag"] ** 2
    assert errors["632"] == approx(np.sqrt(blend))
    assert errors["apparent"] < errors["632"] <= errors["632_plus"] < errors["out_of_bag"]
    assert result["frequency"]["x"] == 1 and result["frequency"]["noise"] < 0.5


def test_more_terms_than_rows_skips_what_cannot_run():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((30, 41))).add_prefix("x")
    result = select(frame.rename(columns={"x40": "y"}).assign(y=lambda d: d.y + 5 * d.x3))
    assert list(result["selection"]) == ["forward", "lasso"] and "search_skipped" in keys(result)
    assert "x3" in result["recommended"]["terms"] and len(result["recommended"]["terms"]) < 10
