"""The keywords of the public calls, for editors and type checkers. core/options.py checks them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Several = str | Sequence[str]
Pairs = Mapping[str, str] | Several  # a mapping, or "NAME=VALUE"
File = str | os.PathLike[str]


class Keywords(TypedDict, total=False):
    level: float
    resamples: int
    seed: int
    title: str
    client: str
    author: str
    date: str
    logo: File
    accent: str
    paper: Literal["a4", "letter"]
    text: Pairs
    sections: Several
    templates: File


class BootstrapKeywords(Keywords, total=False):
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


class _Weighted(BootstrapKeywords, total=False):
    panel: str
    weights: str
    weight_kind: Literal["precision", "sampling", "frequency"]


class _Repeated(Keywords, total=False):
    methods: Several
    jobs: int
    scheduler: str


class SelectKeywords(_Weighted, total=False):
    validation: Any
    folds: int


class SimulateKeywords(_Repeated, total=False):
    rows: int | Sequence[int]
    runs: int
    correlation: float


class FitKeywords(_Weighted, _Repeated, total=False):
    family: Literal["linear", "logistic", "poisson", "robust"]
    id: str
    by: str
    focus: Several
    ignore: Several
    reference: Pairs
    randomised: Several
    compare: Several
    contrast: Pairs
    beside: Pairs
    importance: bool
    predict: Any
    audit: bool
