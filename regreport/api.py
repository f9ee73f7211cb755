"""The public calls. The command line goes through them too."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, Protocol, TypeAlias, Unpack

import pandas as pd

from .core.errors import InputError, listed, quoted
from .core.options import Options, at_home, make_options
from .core.processes import in_processes
from .core.threads import serial_algebra
from .design.columns.opening import open_data, typed_scenarios
from .formula.syntax import parse, typed_names
from .formula.terms import sides
from .keywords import BootstrapKeywords, FitKeywords, SelectKeywords, SimulateKeywords
from .model import statsmodels_results
from .model.fitting import fit_model, spec_for
from .render.html import render_html
from .render.outputs import SUFFIXES, check_outputs, render, write_all
from .render.terminal import render_text
from .report.bootstrap_report import BootstrapReport
from .report.export.frames import frame_of
from .report.export.head import strict
from .report.export.repeat import changed_options, command_line
from .report.fit_report import FitReport
from .report.house_style import HouseStyle
from .report.index_report import IndexReport
from .report.overview_report import overview_blocks
from .report.presentation import Presentation
from .report.select_report import SelectReport
from .report.study_report import StudyReport
from .workflows.bootstrap import run_bootstrap
from .workflows.fitting.groups import INDEX, analyse_groups
from .workflows.fitting.jobs import prepare
from .workflows.fitting.run import Run, run_fit
from .workflows.overview import overview_of
from .workflows.proposal import propose
from .workflows.question import first_question
from .workflows.select.selection import run_selection
from .workflows.simulate import run_study
from .workflows.statistic import from_expression, from_function


class ArrowTable(Protocol):
    """Or a Polars frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class FittedModel(Protocol):
    """A statsmodels result."""

    model: Any
    params: Any


Data: TypeAlias = pd.DataFrame | ArrowTable | str | os.PathLike[str]
Output = str | os.PathLike[str]
GROUP = "{group}"
WORTH_PROCESSES = 6  # documents to draw


class Report:
    """A finished analysis. Figures and documents are made only when it is saved or displayed."""

    def __init__(
        self, presentation: Presentation, inputs: Sequence[Any] = (), run: Run | None = None
    ) -> None:
        self._presentation, self._inputs, self._run = presentation, inputs, run

    @cached_property
    def _printable(self) -> Presentation:
        """The presentation, with the exhibits that only a document needs."""
        if not self._run:
            return self._presentation
        with serial_algebra():
            return FitReport(self._run.with_exhibits(), self._presentation.style, self._run.group)

    def to_dict(self) -> dict[str, Any]:
        """What a .json output holds."""
        return strict(self._presentation.as_json())

    def _frame(self, name: str) -> pd.DataFrame:
        return frame_of(self.to_dict(), name)

    @property
    def intervals(self) -> pd.DataFrame:
        """One row per coefficient (or statistic) and method."""
        return self._frame("intervals")

    @property
    def effects(self) -> pd.DataFrame:
        """One row per variable, or per level against its reference."""
        return self._frame("effects")

    @property
    def comparisons(self) -> pd.DataFrame:
        """One row per pair or group, with intervals that hold together."""
        return self._frame("comparisons")

    @property
    def contrasts(self) -> pd.DataFrame:
        return self._frame("contrasts")

    @property
    def predictions(self) -> pd.DataFrame:
        """One row per scenario."""
        return self._frame("predictions")

    @cached_property
    def results(self) -> Any:
        """The model as a statsmodels result, whose own errors are the classical ones."""
        if not self._run:
            raise InputError("Only the report of one model has results. With by, see .groups.")
        if self._run.analysis.fit.completed:
            raise InputError("With impute there are many fits and no one result. See .intervals.")
        return statsmodels_results.as_result(self._run.analysis.fit)

    def save(self, *paths: Output) -> list[Path]:
        """Write .html, .pdf, .docx, .xlsx or .json files: all of them, or none."""
        targets = list(map(at_home, paths))
        check_outputs(targets, self._inputs)
        write_all(_rendered((self, targets)))
        return targets

    def render(self, format: str) -> bytes:
        """What a file of that format would hold: "html", "pdf", "docx", "xlsx" or "json"."""
        if (suffix := f".{str(format).lower().removeprefix('.')}") not in SUFFIXES:
            known = listed(one[1:] for one in SUFFIXES)
            raise InputError(f"The format {quoted(format)} is not one of {known}.")
        path = Path(f"report{suffix}")
        return _rendered((self, [path]))[path]

    def page_one(self) -> bytes:
        """The first section alone as HTML, which is quicker to draw than the whole."""
        document, words = self._printable.document(), self._presentation.style.words
        return render_html(replace(document, sections=document.sections[:1]), words)

    def __str__(self) -> str:
        return render_text(self._presentation.summary())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        # In a frame, so that the report's styles and the notebook's stay apart.
        page = self.render("html").decode()
        return f'<iframe srcdoc="{escape(page)}" style="width:100%;height:48rem;border:0"></iframe>'


class GroupedReport(Report):
    """The index of a run with `by`. `groups` holds the reports and `refused` the reasons."""

    def __init__(self, index: IndexReport, inputs: Sequence[Any], runs: Mapping[str, Run]) -> None:
        super().__init__(index, inputs)
        self._index = index
        self.groups = {group: _report_of(run, index.style, inputs) for group, run in runs.items()}
        self.refused = {refusal.group: refusal.message for refusal in index.results.refusals}

    def _frame(self, name: str) -> pd.DataFrame:
        frames = {group: report._frame(name) for group, report in self.groups.items()}
        return pd.concat(frames, names=["group"]).reset_index(0).reset_index(drop=True)

    def save(self, *paths: Output) -> list[Path]:
        """{group} in each path stands for a group's name, and for "index"."""
        index = self._index
        named = [(Report(index), INDEX)]
        named += [(self.groups[group], name) for group, name in index.results.file_names.items()]
        tasks = [(report, paths_for(paths, name)) for report, name in named]
        targets = [path for _, its_paths in tasks for path in its_paths]
        check_outputs(targets, self._inputs)
        is_large = sum(path.suffix.lower() != ".json" for path in targets) > WORTH_PROCESSES
        rendered = in_processes("Writing reports", _rendered, tasks, index.style.options, is_large)
        write_all({path: content for files in rendered for path, content in files.items()})
        return targets


def paths_for(patterns: Sequence[Output], name: str) -> list[Path]:
    for pattern in patterns:
        if GROUP not in str(pattern):
            raise InputError(
                f"With --by, the output {quoted(pattern, 200)} must contain {GROUP}, as in "
                f'-o "reports/{GROUP}.pdf". PowerShell needs the quotation marks.'
            )
    return [at_home(str(pattern).replace(GROUP, name)) for pattern in patterns]


def _report_of(run: Run, style: HouseStyle, inputs: Sequence[Any]) -> Report:
    return Report(FitReport(run.results, style, run.group), inputs, run)


def _rendered(task: tuple[Report, list[Path]]) -> dict[Path, bytes]:
    report, paths = task
    is_printed = any(path.suffix.lower() != ".json" for path in paths)
    return render(report._printable if is_printed else report._presentation, paths)


def input_files(data: Any, options: Options) -> list[Path]:
    given = (data, options.predict, options.validation, options.logo)
    paths = [str(item) for item in given if isinstance(item, str | os.PathLike)]
    return [Path("/dev/stdin") if path == "-" else at_home(path).resolve() for path in paths]


def analyze(
    data: Data | FittedModel, formula: str | None = None, **options: Unpack[FitKeywords]
) -> Report:
    """Fit a regression, check it, and compare its intervals. Keywords are the options' names.

    A statsmodels result that was made from a formula can stand for the data and the formula.
    """
    if statsmodels_results.is_result(data) == (formula is not None):
        raise InputError("Give either the data and a formula, or a statsmodels result alone.")
    if formula is not None:
        return _analyze(data, formula, options)
    return _analyze(*statsmodels_results.unpack(data, options), fitted=data)


def _analyze(data: Any, formula: str, options: Mapping[str, Any], fitted: Any = None) -> Report:
    if isinstance(options.get("predict"), Mapping):
        options = {**options, "predict": typed_scenarios(options["predict"])}
    settings, tree = make_options("fit", options), parse(formula)
    sides(tree)
    style, inputs = HouseStyle.of(settings), input_files(data, settings)
    with serial_algebra():
        spec, dataset = spec_for(tree, settings), open_data(data, settings, typed_names(tree))
        if settings.by:
            results, runs = analyse_groups(spec, dataset, settings)
            return GroupedReport(IndexReport(results, style), inputs, runs)
        job = prepare(spec, dataset, settings)
        del dataset  # its cells, as text, are the largest thing in memory
        if fitted is not None:
            statsmodels_results.refuse_if_different(fitted, fit_model(job.design))
        return _report_of(run_fit(job), style, inputs)


def columns_summary(data: Data, **options: Unpack[FitKeywords]) -> str:
    """Each column's type, gaps and values, with a command to start from."""
    settings = make_options("fit", options)
    overview = overview_of(dataset := open_data(data, settings, ()))
    command = ""
    with suppress(InputError):  # no column can be an outcome
        proposal = propose(first_question(overview), dataset, changed_options("fit", settings))
        settings = replace(settings, family=proposal.options["family"])
        command = command_line("fit", proposal.formula, settings, overview.source, folders=True)
        command += " -o report.html"
    return render_text(overview_blocks(HouseStyle.of(settings).words, overview, command))


def select(data: Data, formula: str, **options: Unpack[SelectKeywords]) -> Report:
    """Choose among the formula's terms, and measure how well the choice predicts."""
    settings, tree = make_options("select", options), parse(formula)
    style = HouseStyle.of(settings)
    with serial_algebra():
        spec, dataset = spec_for(tree, settings), open_data(data, settings, typed_names(tree))
        selection = run_selection(spec, dataset, settings)
    return Report(SelectReport(selection, style), input_files(data, settings))


def bootstrap(
    data: Data, statistic: str | Callable[[pd.DataFrame], Any], **options: Unpack[BootstrapKeywords]
) -> Report:
    """Bootstrap an expression such as "median(sales)", or a function of a DataFrame."""
    settings = make_options("bootstrap", options)
    style = HouseStyle.of(settings)
    if callable(statistic):
        defined = from_function(statistic, data, open_data(data, settings, ()))
    else:
        tree = parse(statistic)
        defined = from_expression(tree, open_data(data, settings, typed_names(tree)))
    return Report(
        BootstrapReport(run_bootstrap(defined, settings), style), input_files(data, settings)
    )


def simulate(scenario: str, **options: Unpack[SimulateKeywords]) -> Report:
    """Measure each interval's coverage on a made-up truth."""
    settings = make_options("simulate", options)
    style = HouseStyle.of(settings)
    return Report(StudyReport(run_study(scenario, settings), style), input_files(None, settings))
