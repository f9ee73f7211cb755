"""One analyst's work: the choices, the file as it was read, and the latest answer."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.options import make_options, reading_options
from ..design.columns.opening import open_data
from ..project import Request, project_text, read_project
from ..report.export.repeat import changed_options, command_line
from ..workflows.overview import overview_of
from ..workflows.proposal import Proposal
from .choices import Choices, OpenFile
from .form import OPTIONS, Fields, fields_of, is_question, options_of, value_of
from .projects import choices_of, following_the_question
from .runner import Job, Runner
from .samples import SAMPLES, sample_path
from .uploads import Uploads, bare_name
from .worker import Task

MOST_STEPS_BACK, MOST_FILES_KEPT = 100, 4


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
        self.made: list[Job] = []  # the browser may fetch one while the next is being made
        self.revision = 0  # of the choices, by which a second tab sees that it is behind
        self._is_project_new = False

    def change(self, fields: Fields, is_step: bool) -> None:
        """A step, such as a remedy, can be taken back. So can the loss of one's own formula."""
        if fields.get("q.kind") == ["own"] and self.request:  # it starts from what is on show
            shown = {"formula": self.request.arguments[1], "family": self.request.options["family"]}
            fields = {**fields, **{name: [text] for name, text in shown.items()}}
        choices = self.choices.with_fields(fields)
        is_lost = "formula" in self.choices.form and "formula" not in choices.form
        self._choose(choices, is_step or is_lost, is_asking=any(map(is_question, fields)))

    def refresh(self) -> None:
        """Takes in a file that was saved again."""
        self._choose(self.choices, is_step=False)

    def go_back(self) -> None:
        if self.earlier:
            self._choose(self.earlier.pop().with_looks_of(self.choices), is_step=False)

    def open(self, path: Path, role: str = "data", is_trusted: bool = False) -> None:
        """A project or data. A file that a project awaits goes to its place."""
        if role == "data" and path.suffix.lower() == ".toml":
            choices = choices_of(read_project(path), None if is_trusted else self.uploads.by_name)
            self._is_project_new = True
            self._choose(choices)
        else:
            awaited = (role for role, name in self.choices.awaited.items() if name == path.name)
            self._choose(self.choices.with_file(next(awaited, role), path), is_asking=True)

    def remove(self, role: str) -> None:
        self._choose(self.choices.with_file(role, None))

    def open_sample(self, name: str) -> None:
        choices = replace(self.choices, awaited={}).with_file("data", sample_path(name))
        self._is_project_new = False
        self._choose(choices.with_fields(SAMPLES[name] | {"view": ["page_one"]}))

    def _choose(self, choices: Choices, is_step: bool = True, is_asking: bool = False) -> None:
        """An answer comes into view when the question that `is_asking` for it becomes whole."""
        was_ready, self.revision = bool(self.request), self.revision + 1
        if is_step and self.choices.given:
            self.earlier = [*self.earlier[-MOST_STEPS_BACK:], self.choices]
        self.choices, self.proposal, self.request, self.obstacle = choices, None, None, None
        try:
            if file := self._read():
                if self._is_project_new and not choices.awaited:
                    self.choices, self._is_project_new = (
                        following_the_question(choices, file),
                        False,
                    )
                self.proposal = self.choices.proposal(file)
                request = self.choices.request(self.proposal)
                make_options("fit", request.options)
                self.request = request
                if is_asking and not was_ready and value_of(choices.form, "view") == "data":
                    self.choices = self.choices.with_fields({"view": ["page_one"]})
            self.run()
        except InputError as obstacle:
            self.request, self.obstacle = None, obstacle
            self.run()

    def _read(self) -> OpenFile | None:
        """While an option of reading is refused, the same file keeps its earlier columns."""
        path, form = self.choices.given.get("data", ""), self.choices.form
        if self.file and self.file.path != path:
            self.file = None
        reading = options_of({name: form.get(name, []) for name in reading_options()})
        categories = form.get("q.categories", [])
        how = (_saved_at(path), reading, categories)
        if path and not (self.file and self.file.how == how):
            data = open_data(path, make_options("fit", reading), ())
            self.file = OpenFile(path, how, data, overview_of(data, categories))
        return self.file

    def _task(self, format: str) -> Task:
        assert self.request
        options = dict(self.request.options)
        if isinstance(options.get("predict"), dict):
            options["predict"] = str(self.uploads.table(options["predict"]))
        data, formula = self.request.arguments
        return Task(data, formula, options, format, self.file.how[0] if self.file else 0)

    def run(self) -> None:
        """Starts the analysis, unless it is the one that is in hand or on show."""
        is_whole = value_of(self.choices.form, "view") == "whole"
        task = self._task("whole" if is_whole else "page_one") if self.request else None
        if task != (self.answer.task if self.answer else None):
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
            self.made = [*self.made[-MOST_FILES_KEPT:], self.download]

    @property
    def is_answered(self) -> bool:
        return bool(self.request and self.answer and self.answer.status == "done")

    @property
    def remedy(self) -> dict[str, list[str]]:
        """The fields that would change with the remedy of the answer on show."""
        product = self.answer.product if self.answer else None
        if not (product and (remedy := product.result["remedy"])):
            return {}
        now = fields_of(changed_options("fit", make_options("fit", self._task("").options)))
        then = fields_of(remedy["options"])
        names = {*now, *then} & {*OPTIONS}
        changed = {name: then.get(name, []) for name in names if then.get(name) != now.get(name)}
        family = [remedy["options"].get("family", "linear")]
        return changed | {"formula": [remedy["formula"]], "family": family}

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
        for name in ("predict", "logo", "templates"):
            if isinstance(options.get(name), str):
                options[name] = bare_name(options[name])
        request = Request(
            "fit", [bare_name(data), formula], ["report.html"], options, self.request.page
        )
        return project_text(request)

    def typed_cases(self) -> Path | None:
        is_typed = self.request and isinstance(self.request.options.get("predict"), dict)
        return Path(self._task("").options["predict"]) if is_typed else None


def _saved_at(path: str) -> int:
    with suppress(OSError):  # the reader says why
        return Path(path).stat().st_mtime_ns
    return 0
