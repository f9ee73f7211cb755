"""From a statsmodels result to data, a formula and options, and from a fit to such a result."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.options import WeightKind
from .families.base import estimator_of
from .fit import Fit

# By the model's class, or by a GLM's family and link.
_FAMILIES = {
    "OLS": "linear", "WLS": "linear", "Gaussian identity": "linear",
    "Logit": "logistic", "Binomial logit": "logistic",
    "Poisson": "poisson", "Poisson log": "poisson",
}  # fmt: skip
NEAR = 0.05  # standard errors: an optimiser such as BFGS stops that short, and no conclusion moves
_FROM_THE_MODEL = ("family", "where", "skip", "by", "reference", "weights")


def is_result(data: Any) -> bool:
    return type(data).__module__.startswith("statsmodels.")


def unpack(result: Any, options: Mapping[str, Any]) -> tuple[pd.DataFrame, str, dict[str, Any]]:
    """The data, the formula and the options that fit the same model again."""
    if not hasattr(result, "params") or not hasattr(result, "model"):
        raise InputError("Give the result of the model's .fit(), not the model.")
    model, found = result.model, dict[str, Any]()
    name = type(model).__name__
    if name == "GLM":
        name = f"{type(model.family).__name__} {type(model.family.link).__name__.lower()}"
    if name not in _FAMILIES:
        raise InputError(
            f"A {name} model cannot be refitted. Those that can are ols, wls, logit, poisson, and "
            "a glm that matches one of them."
        )
    formula, frame = getattr(model, "formula", None), getattr(model.data, "frame", None)
    if not isinstance(formula, str) or frame is None:
        raise InputError("The model was not made from a formula. Use statsmodels.formula.api.")
    if model.endog is None:
        raise InputError("The result no longer has its data, after remove_data().")
    if model.data.orig_endog.shape[1:] == (2,):
        formula = _with_two_columns(formula, model.endog_names)
    if given := [key for key in _FROM_THE_MODEL if options.get(key)]:
        raise InputError(f"{given[0]} would change the fitted model. Give the data and a formula.")
    frame = pd.DataFrame(frame).copy(deep=False)
    for column in frame.columns[frame.dtypes.map(pd.api.types.is_string_dtype)]:
        if str(column) in formula and pd.api.types.is_string_dtype(frame[column].dropna()):
            frame[column] = frame[column].astype("category")  # in statsmodels' order of levels
    used = _used_rows(model)
    if len(used) != len(model.endog):
        raise InputError("The model's data have changed since it was fitted. Fit it again.")

    def holder_of(values: Array) -> str | None:
        """The column with these values. Of two, that with more gaps may be why other rows went."""
        numbers = frame.select_dtypes("number", exclude=["timedelta", "complex"]).astype(float)
        alike = np.isclose(numbers.to_numpy()[used].T, values, 1e-12, 0).all(axis=1)
        return str(numbers.loc[:, alike].isna().sum().idxmax()) if alike.any() else None

    def grouping_of(groups: Array) -> str | None:
        """statsmodels wants codes, so the column is known only by how it parts the rows."""
        codes = pd.factorize(groups)[0]
        for name, column in frame.items():
            with suppress(TypeError):  # a column of lists groups nothing
                if (pd.factorize(column.iloc[used])[0] == codes).all():
                    return str(name)
        return None

    def as_column(
        values: Array, name: str, holder: Callable[[Array], str | None] = holder_of
    ) -> str:
        """The name of the frame's column that holds these values, added if none does."""
        if own := holder(values):
            return own
        while name in frame:
            name += "_"
        frame[name] = pd.Series(values, used).reindex(range(len(frame))).to_numpy()
        return name

    kinds = dict.fromkeys(("weights", "var_weights"), WeightKind.PRECISION)
    kinds["freq_weights"] = WeightKind.FREQUENCY
    for attribute, kind in kinds.items():
        values = np.asarray(getattr(model, attribute, 1))
        # A GLM keeps the working weights of its last step under the first name.
        if (values != 1).any() and (attribute != "weights" or name == "WLS"):
            found["weights"] = as_column(values, "weight")
            if name != "Binomial logit" or kind is WeightKind.FREQUENCY:  # else they are trials
                found["weight_kind"] = kind
    if (exposure := getattr(model, "exposure", None)) is not None:
        formula += f" + offset(log(`{as_column(np.exp(exposure), 'exposure')}`))"
    if (offset := getattr(model, "offset", None)) is not None:
        logged = holder_of(np.exp(np.minimum(offset := np.asarray(offset), 700)))
        term = f"log(`{logged}`)" if logged else f"`{as_column(offset, 'offset')}`"
        formula += f" + offset({term})"
    covariance = getattr(result, "cov_type", "").lower()
    if covariance == "cluster" and "cluster" not in options:
        groups = np.asarray(result.cov_kwds["groups"])
        ways = groups.reshape(len(groups), -1).T
        found["cluster"] = [as_column(way, "cluster", grouping_of) for way in ways]
    elif covariance.startswith(("hac", "nw")) and not {"time", "cluster"} & {*options}:
        raise InputError("The model allows for errors related in time. Give time= its column.")
    return frame, formula, found | {"family": _FAMILIES[name], **options}


def _with_two_columns(formula: str, names: list[str]) -> str:
    if "[" in names[0]:
        raise InputError(
            f"statsmodels took {names[0]} for the event, the first level of a response that is "
            "not numeric. Make the response 0 or 1."
        )
    return f"cbind({', '.join(names)}) ~{formula.partition('~')[2]}"


def refuse_if_different(result: Any, fit: Fit) -> None:
    """The two name and order their coefficients differently, so those are compared by size."""
    theirs, order = np.sort(result.params), np.argsort(fit.estimates)
    own, errors = fit.estimates[order], fit.sigma * np.linalg.norm(fit.basis.back[order], axis=1)
    numbers, rows = np.unique(fit.design.rows.numbers, return_index=True)
    fitted = np.asarray(result.predict())[np.isin(_used_rows(result.model) + 1, numbers)]
    spread = np.sqrt(
        fit.family.variance(fit.fitted) * fit.leverage * fit.counts / fit.design.weights
    )
    if len(own) != len(theirs):
        reason = (
            f"it has {len(own)} coefficients where the model has {len(theirs)}. Some may follow "
            "from others"
        )
    elif not (
        _agree(own, theirs, errors) and _agree(fit.fitted[rows], fitted, fit.sigma * spread[rows])
    ):
        reason = (
            "the coefficients differ. The fit may have been penalised or not have converged, its "
            "data may have changed since, or a term may mean something else here"
        )
    else:
        return
    raise InputError(f"The refit is not the same model: {reason}. Give the data and a formula.")


def _used_rows(model: Any) -> Array:
    missing = getattr(model.data, "missing_row_idx", None) or []
    return np.delete(np.arange(len(pd.DataFrame(model.data.frame))), missing)


def _agree(own: Array, theirs: Array, errors: Array) -> bool:
    rounding = 1e-5 * np.abs(own) + 1e-8 * np.abs(own).max()
    return own.shape == theirs.shape and bool(
        (np.abs(own - theirs) <= rounding + NEAR * errors).all()
    )


def as_result(fit: Fit) -> Any:
    design = fit.design
    if design.absorbed:
        raise InputError("statsmodels cannot absorb factors. Write them as terms to get results.")
    x = pd.DataFrame(design.x[:, fit.basis.kept], columns=[c.name for c in fit.coefficients])
    x.index = pd.Index(design.rows.numbers, name="row")
    return estimator_of(fit).results(
        fit, x, pd.Series(design.y, x.index, name=str(design.formula.response))
    )
