"""The public calls' keywords, for editors. tests/keywords.py generates this file."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Several = str | Sequence[str]
Pairs = Mapping[str, str] | Several  # a mapping, or "NAME=VALUE"


class _FitSelectBootstrapSimulateKeywords(TypedDict, total=False):
    level: float
    resamples: int
    seed: int
    title: str
    client: str
    author: str
    date: str
    logo: str | os.PathLike[str]
    accent: str
    paper: Literal["a4", "letter"]
    text: Pairs
    sections: Several
    templates: str | os.PathLike[str]


class _FitSelectBootstrapKeywords(_FitSelectBootstrapSimulateKeywords, total=False):
    cluster: Several
    time: str
    where: str
    skip: Several
    header: bool
    transpose: bool
    sheet: str | int
    encoding: str
    decimal: Literal["point", "comma"]
    dates: Literal["day-first", "month-first", "year-first"]
    spellings: Literal["keep", "merge"]
    totals: Literal["keep", "drop"]
    missing: Several
    replace: Pairs
    labels: Pairs
    units: Pairs


class _FitSelectKeywords(_FitSelectBootstrapKeywords, total=False):
    panel: str
    weights: str
    weight_kind: Literal["precision", "sampling", "frequency"]


class _FitSimulateKeywords(_FitSelectBootstrapSimulateKeywords, total=False):
    methods: Several
    jobs: int
    scheduler: str


class BootstrapKeywords(_FitSelectBootstrapKeywords, total=False):
    pass


class FitKeywords(_FitSelectKeywords, _FitSimulateKeywords, total=False):
    family: Literal["linear", "logistic", "poisson", "robust"]
    impute: bool
    id: str
    by: str
    focus: Several
    ignore: Several
    reference: Pairs
    randomised: Several
    compare: Several
    contrast: Pairs
    beside: Pairs
    event_study: str
    importance: bool
    predict: Any
    solve_for: str
    step: Pairs
    audit: bool


class SelectKeywords(_FitSelectKeywords, total=False):
    validation: Any
    folds: int


class SimulateKeywords(_FitSimulateKeywords, total=False):
    rows: int | Sequence[int]
    runs: int
    correlation: float
