"""Every option, declared once for the command line, the library and project files."""

import dataclasses
import datetime
import os
import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from enum import StrEnum
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from .errors import InputError, nearest, quoted

FAMILIES = ("linear", "logistic", "poisson", "robust")  # each is a file in model/families
METHOD_NAMES = (
    "classical", "jackknife", "hac", "hc1", "hc2", "hc3", "cr1", "cr2", "newey_west", "profile",
    "pairs_normal", "pairs_pivotal", "pairs_percentile", "pairs_bca", "pairs_studentized",
    "residual", "wild", "parametric",
)  # fmt: skip
PAIRS = ("pairs_normal", "pairs_pivotal", "pairs_percentile")
SECTIONS = (
    "answer", "data", "results", "effects", "trust", "intervals", "diagnostics", "appendix",
    "technical",
)  # fmt: skip
BRIEF = ("answer", "trust")
SCENARIOS = (
    "normal", "skewed", "heavy-tailed", "heteroscedastic", "autocorrelated", "clustered",
    "nonlinear", "omitted-variable",
)  # fmt: skip
FEWEST_RESAMPLES = 100  # with fewer, the ends of a 95% interval rest on two draws

MOST_QUESTIONS = 8  # of one kind: models across a page, or sentences on page one
FIT = ("fit",)
MODELS = ("fit", "select")
ON_DATA = ("fit", "select", "bootstrap")
ALL = (*ON_DATA, "simulate")


class WeightKind(StrEnum):
    """What a row's weight stands for."""

    PRECISION = "precision"
    SAMPLING = "sampling"
    FREQUENCY = "frequency"
    TRIALS = "trials"  # behind a share, which the data show and no option names

    __repr__ = str.__repr__  # as a printed call has it

    @property
    def counts_cases(self) -> bool:
        """Whether it says how many a row represents, and not how precise it is."""
        return self in (WeightKind.SAMPLING, WeightKind.FREQUENCY)


@dataclass(frozen=True)
class Spec:
    """How one option is spelled and checked."""

    help: str
    commands: tuple[str, ...]
    metavar: str = "TEXT"
    kind: type = str
    shape: str = "one"  # or "list", or "table" for NAME=VALUE pairs
    flag: str = ""  # where it differs from the field's name
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    is_path: bool = False
    also: str = ""  # another spelling
    opens: str = ""  # the heading in --help of this option and those after it
    needs_name: bool = True  # else a value without NAME= is its own name


def option(default: Any, *about: Any, **details: Any) -> Any:
    metadata = {"spec": Spec(*about, **details)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Options:
    family: str = option("linear", "the model", FIT, choices=FAMILIES, opens="the model")
    cluster: tuple[str, ...] = option(
        (),
        "rows that share a value are related; a:b for combinations; twice for two ways",
        ON_DATA,
        "COLUMN",
        shape="list",
    )
    time: str | None = option(None, "rows form a series in this order", ON_DATA, "COLUMN")
    panel: str | None = option(
        None, "the unit that lags follow, if not the cluster", MODELS, "COLUMN"
    )
    weights: str | None = option(None, "each row's weight, or its trials", MODELS, "COLUMN")
    weight_kind: WeightKind | None = option(
        None, "what the weights are", MODELS, choices=tuple(WeightKind)[:-1]
    )
    impute: bool = option(False, "fill in missing values, and keep their rows", FIT, kind=bool)
    id: str | None = option(None, "names the rows and scenarios", FIT, "COLUMN")
    by: str | None = option(
        None,
        "one report per group; put {group} in each output, within quotation marks",
        FIT,
        "COLUMN",
    )
    focus: tuple[str, ...] = option((), "what the client asked about", FIT, "NAME", shape="list")
    ignore: tuple[str, ...] = option(
        (), "this unused column is no grouping of the rows", FIT, "COLUMN", shape="list"
    )
    reference: Mapping[str, str] = option(
        {}, "the level that the others are set against", FIT, "FACTOR=LEVEL", shape="table"
    )
    randomised: tuple[str, ...] = option(
        (), "it was assigned at random, so its effect is a cause", FIT, "VARIABLE", shape="list",
        also="randomized",
    )  # fmt: skip

    compare: tuple[str, ...] = option(
        (), 'every pair of levels; or "X | GROUP", for X in each group', FIT, "FACTOR",
        shape="list", opens="the question",
    )  # fmt: skip
    contrast: Mapping[str, str] = option(
        {}, "arithmetic on coefficients", FIT, "NAME=EXPRESSION", shape="table", needs_name=False
    )
    beside: Mapping[str, str] = option(
        {},
        "another model on the same rows; a name alone is the focus by itself",
        FIT,
        "NAME=FORMULA",
        shape="table",
        needs_name=False,
    )
    event_study: str | None = option(
        None, "its effect on the treated, by time since it came on", FIT, "VARIABLE"
    )
    importance: bool = option(False, "each variable's share of R-squared", FIT, kind=bool)
    predict: Any = option(None, "scenarios to predict", FIT, "FILE", is_path=True)
    solve_for: str | None = option(
        None, "the --predict file gives the response; find this predictor", FIT, "VARIABLE"
    )
    step: Mapping[str, str] = option(
        {},
        "the change to speak of: age=10, price=5%",
        FIT,
        "VARIABLE=SIZE",
        shape="table",
    )
    validation: Any = option(None, "held-out rows to score on", ("select",), "FILE", is_path=True)
    folds: int = option(10, "cross-validation folds", ("select",), "K", int, limits=(3, 100))

    level: float = option(
        0.95, "confidence level", ALL, "L", float, limits=(0.5, 0.9999), opens="intervals"
    )
    resamples: int = option(
        2000, "0 skips the bootstraps and the audit", ALL, "N", int, limits=(0, 10**6)
    )
    seed: int = option(1, "fixes every random step", ALL, "N", int, limits=(0, 2**63 - 1))
    methods: tuple[str, ...] = option(
        (), "only this interval, beside the classical and the recommended one",
        ("fit", "simulate"), "NAME", shape="list", flag="method", choices=METHOD_NAMES,
    )  # fmt: skip
    audit: bool = option(True, "skip the coverage audit", FIT, kind=bool, flag="no-audit")

    rows: tuple[int, ...] = option(
        (50,), "rows in a sample", ("simulate",), "N", int, "list", limits=(4, 100_000),
        opens="the simulation",
    )  # fmt: skip
    runs: int = option(1000, "samples of each size", ("simulate",), "N", int, limits=(10, 10**6))
    correlation: float = option(
        0.5, "of x with the omitted variable", ("simulate",), "RHO", float, limits=(-0.99, 0.99)
    )

    where: str | None = option(
        None, "keep the rows that meet it", ON_DATA, "CONDITION", opens="reading the data"
    )
    skip: tuple[str, ...] = option(
        (), "leave out rows, such as 1,5-6,41-", ON_DATA, "ROWS", shape="list"
    )
    header: bool = option(
        True, "the columns are V1, V2 and so on", ON_DATA, kind=bool, flag="no-header"
    )
    transpose: bool = option(
        False, "the variables are in rows, named in the first column", ON_DATA, kind=bool
    )
    sheet: str | None = option(None, "the workbook's sheet, by name or number", ON_DATA, "NAME")
    encoding: str | None = option(None, "the text encoding, such as cp949", ON_DATA, "NAME")
    decimal: str | None = option(None, "the decimal mark", ON_DATA, choices=("point", "comma"))
    dates: str | None = option(
        None, "how to read 03/04/2025", ON_DATA, choices=("day-first", "month-first", "year-first")
    )
    spellings: str | None = option(
        None, "levels that differ only in case or punctuation", ON_DATA, choices=("keep", "merge")
    )
    totals: str | None = option(
        None, "rows that hold the sums of other rows", ON_DATA, choices=("keep", "drop")
    )
    missing: tuple[str, ...] = option((), "a further mark for no value", ON_DATA, shape="list")
    replace: Mapping[str, str] = option(
        {}, "read a cell that holds this text as that value", ON_DATA, "TEXT=VALUE", shape="table"
    )

    # From here on, no option changes a number.
    title: str | None = option(None, "the report's title", ALL, opens="the document")
    client: str | None = option(None, "who the report is for", ALL)
    author: str | None = option(None, "who prepared it", ALL)
    date: str | None = option(None, "the date shown; today if not given", ALL)
    logo: str | None = option(None, "a PNG or JPEG image", ALL, "FILE", is_path=True)
    accent: str = option("#1f5c8b", "the accent colour", ALL, "#RRGGBB")
    paper: str = option("a4", "the page size", ALL, choices=("a4", "letter"))
    labels: Mapping[str, str] = option(
        {}, "what to call a column, or a COLUMN:LEVEL", ON_DATA, "COLUMN=TEXT", shape="table",
        flag="label",
    )  # fmt: skip
    units: Mapping[str, str] = option(
        {}, "a column's unit", ON_DATA, "COLUMN=UNIT", shape="table", flag="unit"
    )
    text: Mapping[str, str] = option(
        {}, "your own paragraphs in a section", ALL, "SECTION=MARKDOWN", shape="table"
    )
    sections: tuple[str, ...] = option(
        (), "only this section; brief gives two pages, and technical prints that one too", ALL,
        "NAME", shape="list", flag="section", choices=(*SECTIONS, "brief"),
    )  # fmt: skip
    templates: str | None = option(None, "overrides for templates", ALL, "FOLDER", is_path=True)

    jobs: int = option(
        0, "processes; 0 chooses by the size of the job", ("fit", "simulate"), "N", int,
        limits=(0, 1024), opens="parallel work",
    )  # fmt: skip
    scheduler: str | None = option(None, "a Dask scheduler", ("fit", "simulate"), "ADDRESS")

    @property
    def roles(self) -> dict[str, str]:
        """A panel's rows are related within its units, unless other clusters are given."""
        given = dict(zip(("cluster", "second_cluster"), self.cluster or [self.panel], strict=False))
        given |= {role: getattr(self, role) for role in ("time", "panel", "weights", "id")}
        return {role: name for role, name in given.items() if name}

    @property
    def role_columns(self) -> list[str]:
        """Those named by an option and not by the formula."""
        named = [*self.roles.values(), *filter(None, (self.by, *self.ignore))]
        return [*named, *(part for name in named if ":" in name for part in name.split(":"))]

    def shows(self, section: str) -> bool:
        is_brief = "brief" in self.sections and section in BRIEF
        is_appended = section == "technical" and "appendix" in self.sections
        return (
            is_brief or is_appended or section in self.sections or {*self.sections} <= {"technical"}
        )

    def is_folded(self, section: str) -> bool:
        """Whether a page on screen folds it away, and a printed one leaves it out."""
        return section == "technical" and section not in (*self.sections, *self.text)

    def without_questions(self) -> "Options":
        return dataclasses.replace(
            self,
            compare=(),
            contrast={},
            beside={},
            importance=False,
            predict=None,
            solve_for=None,
            event_study=None,
        )


def at_home(path: str | os.PathLike[str]) -> Path:
    """Expands a leading ~, which no shell does inside a script or a project file."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for ~$lock.xlsx


def spec_of(entry: Field[Any]) -> Spec:
    return entry.metadata["spec"]


def flag_of(entry: Field[Any]) -> str:
    return spec_of(entry).flag or entry.name.replace("_", "-")


def spellings_of(entry: Field[Any]) -> list[str]:
    """An option goes by its field's name or by its flag."""
    return list(filter(None, (entry.name.replace("_", "-"), flag_of(entry), spec_of(entry).also)))


def fields_for(command: str) -> list[Field[Any]]:
    return [entry for entry in fields(Options) if command in spec_of(entry).commands]


def reading_options() -> list[str]:
    """The options that settle how a file is read, and which of its rows."""
    names = [entry.name for entry in fields(Options)]
    return names[names.index("where") : names.index("title")]


def cosmetic_options() -> list[str]:
    """The options that change a report's look, or where it is computed, and never a number."""
    names = [entry.name for entry in fields(Options)]
    return names[names.index("title") :]


def make_options(command: str, given: Mapping[str, Any]) -> Options:
    """Check what a user gave."""
    known = {name: entry for entry in fields_for(command) for name in spellings_of(entry)}
    values: dict[str, Any] = {}
    for key, value in given.items():
        entry = known.get(key.replace("_", "-"))
        if entry is None:
            raise InputError(f"{quoted(key)} is not an option of {command}. {nearest(key, known)}")
        if value is not None:
            if entry.name in values:
                raise InputError(f"The option {entry.name} is given twice, once as {key}.")
            checked = _checked(key, value, spec_of(entry))
            values[entry.name] = not checked if key.startswith(("no-", "no_")) else checked
    options = Options(**values)
    if len(options.cluster) > (most := 2 if command == "fit" else 1):
        raise InputError(f"{command} takes --cluster {'at most twice' if most > 1 else 'once'}.")
    _check_together(options)
    return options


def _checked(key: str, value: Any, spec: Spec) -> Any:
    if spec.shape == "table":
        pairs = value if isinstance(value, Mapping) else pairs_of(key, value, spec)
        return {str(name): _single(key, text, spec) for name, text in pairs.items()}
    if spec.shape == "list":
        items = value if isinstance(value, list | tuple | range) else [value]
        return tuple(dict.fromkeys(_single(key, item, spec) for item in items))
    return _single(key, value, spec)


def pairs_of(key: str, value: Any, spec: Spec) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in value if isinstance(value, list | tuple) else [value]:
        # The text to replace may hold the sign itself, as <=1 does.
        name, sign, text = (
            str(item).rpartition("=") if key == "replace" else str(item).partition("=")
        )
        if not spec.needs_name:
            # The sign in y ~ ns(x, df = 3) belongs to the formula.
            is_named = sign and "~" not in name and name.count("(") == name.count(")")
            name, text = (name.strip(), text.strip()) if is_named else (str(item), str(item))
        if not (isinstance(item, str) and name and (sign or not spec.needs_name)):
            raise InputError(f"The option {key} takes {spec.metavar}, not {quoted(item)}.")
        if pairs.setdefault(name, text) != text:
            raise InputError(f"The option {key} is given twice for {quoted(name)}.")
    return pairs


def _single(key: str, value: Any, spec: Spec) -> Any:
    if spec.is_path and (
        hasattr(value, "columns") or (key == "predict" and isinstance(value, Mapping))
    ):
        return value
    if spec.kind is str and isinstance(value, os.PathLike | Real | datetime.date):
        value = str(value)
    wanted, words = {
        str: (str, "text"),
        int: (Integral, "a whole number"),
        float: (Real, "a number"),
        bool: (bool, "true or false"),
    }[spec.kind]
    if not isinstance(value, wanted) or (isinstance(value, bool) and spec.kind is not bool):
        raise InputError(f"The option {key} takes {words}, not {quoted(value)}.")
    value = str(at_home(str(value))) if spec.is_path else spec.kind(value)
    if spec.choices:
        value = value.lower()
        if value not in spec.choices:
            hint = nearest(value, spec.choices)
            raise InputError(f"{quoted(value)} is not a choice for {key}. {hint}")
        value = spec.choices[spec.choices.index(value)]
    if spec.limits and not spec.limits[0] <= value <= spec.limits[1]:
        low, high = spec.limits
        raise InputError(f"The option {key} must lie between {low:,} and {high:,}, not {value}.")
    return value


def _check_together(options: Options) -> None:
    if {"", "NA"} & {text.strip() for text in options.replace}:
        raise InputError(
            "--replace cannot fill cells that are empty or NA. Write ifelse(is.na(x), 0, x) in the "
            "formula. Where NA is a name, put it in quotation marks in the file."
        )
    # Each tail of a bootstrap interval needs draws beyond its end.
    fewest = max(FEWEST_RESAMPLES, round(2 / (1 - options.level)))
    if 0 < options.resamples < fewest:
        raise InputError(
            f"{options.resamples} resamples are too few for a {100 * options.level:g}% interval. "
            f"Give --resamples {fewest} or more, or 0 to skip the bootstrap."
        )
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", options.accent):
        raise InputError(f"The accent colour {quoted(options.accent)} must look like #1f5c8b.")
    for section in options.text:
        if section not in SECTIONS:
            raise InputError(f"There is no section {quoted(section)}. {nearest(section, SECTIONS)}")
    if options.encoding:
        try:
            "a".encode(options.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"{quoted(options.encoding)} is not a text encoding. Common ones are utf-8, "
                "utf-16, cp1252 and cp949."
            ) from None
    for name in ("beside", "contrast", "compare"):
        if len(getattr(options, name)) > MOST_QUESTIONS:
            raise InputError(f"--{name} can be given at most {MOST_QUESTIONS} times.")
    if options.importance and options.family != "linear":
        raise InputError(
            f"--importance divides up the R-squared of least squares, which --family "
            f"{options.family} does not have."
        )
    if (
        options.weight_kind is WeightKind.FREQUENCY
        and options.time
        and "cluster" not in options.roles
    ):
        raise InputError(
            "A row that counts several cases is not one step of a series. Leave out --time, and "
            "give that column as --cluster."
        )
    if options.solve_for and options.predict is None:
        raise InputError("--solve-for needs a --predict file with the values of the response.")
    if options.panel and not options.time:
        raise InputError("--panel names the unit that is followed over time. Give --time as well.")
    if not options.rows:
        raise InputError("The option rows needs at least one sample size.")
