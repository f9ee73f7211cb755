"""One analyst's work: the choices, the file as it was read, and the latest answer."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.options import make_options, reading_options
from ..data.dataset import Dataset
from ..design.columns.opening import open_data
from ..project import Request, project_text, read_project
from ..report.export.repeat import changed_options, command_line
from ..results.overview import Overview
from ..workflows.overview import overview_of
from ..workflows.proposal import Proposal
from .choices import Choices, choices_of
from .form import OPTIONS, Fields, fields_of, is_question, options_of, value_of
from .runner import Job, Runner
from .samples import SAMPLES, sample_path
from .uploads import Uploads, bare_name
from .worker import Task

MOST_STEPS_BACK = 100


@dataclass(frozen=True)
class OpenFile:
    how: tuple[str, dict[str, Any]]  # the path, and the options that read it
    data: Dataset
    overview: Overview


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.uploads, self.runner = Uploads(folder), Runner(folder)
        self.choices, self.earlier = Choices(), list[Choices]()
        self.file: OpenFile | None = None
        self.proposal: Proposal | None = None
        self.request: Request | None = None
        self.obstacle: InputError | None = None  # that keeps the choices from being run
        self.answer: Job | None = None
        self.download: Job | None = None
        self._is_project_new = False

    def change(self, fields: Fields, is_step: bool) -> None:
        """A step, such as a remedy, can be taken back. So can the loss of one's own formula."""
        choices = self.choices.with_fields(fields)
        is_lost = "formula" in self.choices.form and "formula" not in choices.form
        was_ready = bool(self.request)
        self._choose(choices, is_step or is_lost)
        is_answered = self.request and not was_ready and any(map(is_question, fields))
        if is_answered and value_of(choices.form, "view") == "data":
            self.choices = choices.with_fields({"view": ["page_one"]})

    def go_back(self) -> None:
        if self.earlier:
            self._choose(self.earlier.pop(), is_step=False)

    def open(self, path: Path, role: str = "data", is_trusted: bool = False) -> None:
        """A project or data. A file that a project awaits goes to its place."""
        if role == "data" and path.suffix.lower() == ".toml":
            choices = choices_of(read_project(path), None if is_trusted else self.uploads.by_name)
            self._is_project_new = True
            self._choose(choices)
        else:
            awaited = (role for role, name in self.choices.awaited.items() if name == path.name)
            self._choose(self.choices.with_file(next(awaited, role), path))

    def remove(self, role: str) -> None:
        self._choose(self.choices.with_file(role, None))

    def open_sample(self, name: str) -> None:
        choices = replace(self.choices, awaited={}).with_file("data", sample_path(name))
        self._choose(choices.with_fields(SAMPLES[name] | {"view": ["page_one"]}))

    def _choose(self, choices: Choices, is_step: bool = True) -> None:
        if is_step and self.choices.given:
            self.earlier = [*self.earlier[-MOST_STEPS_BACK:], self.choices]
        self.choices, self.proposal, self.request, self.obstacle = choices, None, None, None
        try:
            if file := self._read():
                if self._is_project_new:
                    self.choices, self._is_project_new = choices.without_proposed(file.data), False
                self.proposal = self.choices.proposal(file.data)
                request = self.choices.request(self.proposal)
                make_options("fit", request.options)
                self.request = request
            self.run()
        except InputError as obstacle:
            self.request, self.obstacle = None, obstacle
            self.run()

    def _read(self) -> OpenFile | None:
        """While an option of reading is refused, the same file keeps its earlier columns."""
        path, form = self.choices.given.get("data", ""), self.choices.form
        if self.file and self.file.how[0] != path:
            self.file = None
        reading = options_of({name: form.get(name, []) for name in reading_options()})
        if path and not (self.file and self.file.how == (path, reading)):
            data = open_data(path, make_options("fit", reading), ())
            self.file = OpenFile((path, reading), data, overview_of(data))
        return self.file

    def _task(self, format: str) -> Task:
        assert self.request
        options = dict(self.request.options)
        if isinstance(options.get("predict"), dict):
            options["predict"] = str(self.uploads.table(options["predict"]))
        data, formula = self.request.arguments
        return Task(data, formula, options, format)

    def run(self) -> None:
        """Starts the analysis, unless it is the one that is in hand or on show."""
        is_whole = value_of(self.choices.form, "view") == "whole"
        task = self._task("whole" if is_whole else "page_one") if self.request else None
        if not (self.answer and self.answer.task == task and self.answer.status != "cancelled"):
            job = self.runner.start(task)
            self.answer, self.download = job if task else None, None

    def rerun(self) -> None:
        self.answer = None
        self.run()

    def cancel(self) -> None:
        self.runner.start(None)

    def make(self, format: str) -> None:
        if self.is_answered:
            self.download = self.runner.start(self._task(format))

    @property
    def is_answered(self) -> bool:
        return bool(self.request and self.answer and self.answer.status == "done")

    @property
    def remedy(self) -> dict[str, list[str]]:
        """The fields that would change with the remedy of the answer on show."""
        answer = self.answer
        if not (
            answer
            and answer.task
            and answer.product
            and (remedy := answer.product.result["remedy"])
        ):
            return {}
        now = fields_of(changed_options("fit", make_options("fit", answer.task.options)))
        then = fields_of(remedy["options"])
        names = ({*now, *then} & {*OPTIONS}) - {"units"}
        changed = {name: then.get(name, []) for name in names if then.get(name) != now.get(name)}
        return changed | {"formula": [remedy["formula"]]}

    @property
    def command(self) -> str:
        """To be run in the folder of the files that it names."""
        assert self.file
        task, source = self._task(""), self.file.overview.source
        options = make_options("fit", task.options)
        return command_line("fit", task.formula, options, source, looks=True) + " -o report.html"

    def project(self) -> str:
        """To be kept beside the files that it names. Typed cases stand in the project itself."""
        assert self.request
        (data, formula), options = self.request.arguments, dict(self.request.options)
        for name in self.choices.given.keys() - {"data", "scheduler"}:
            options[name] = (
                bare_name(options[name]) if isinstance(options[name], str) else options[name]
            )
        return project_text(
            replace(
                self.request,
                arguments=[bare_name(data), formula],
                outputs=["report.html"],
                options=options,
            )
        )

    def typed_cases(self) -> Path | None:
        is_typed = self.request and isinstance(self.request.options.get("predict"), dict)
        return Path(self._task("").options["predict"]) if is_typed else None
