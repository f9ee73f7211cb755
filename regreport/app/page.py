"""Draws the page, part by part, from a workspace."""

from collections.abc import Iterable, Iterator
from dataclasses import Field, dataclass, fields
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core.errors import InputError
from ..core.options import FAMILIES, Options, flag_of, spec_of
from ..report.overview_report import values_in
from ..report.text import digits
from ..report.text.wording import BUILT_IN, load_words
from ..workflows.question import Incomplete, offered
from . import form
from .samples import SAMPLES
from .uploads import MOST_BYTES, TOO_LARGE, bare_name
from .workspace import Workspace

FOLDER = BUILT_IN / "app"
# The first are drawn after every change. The others grow with the columns, and wait for a reason.
STATUS_PARTS = ("status", "steps", "formats", "command")
LIGHT_PARTS = (*STATUS_PARTS, "tabs", "cases", "formula", "restore", "family", "names")
ALL_PARTS = (*LIGHT_PARTS, "file", "question", "options", "data", "looks")
IN_PLAIN_VIEW = ("family", "cluster", "time", "title", "client", "author")
MOST_CASES, MOST_NAMES = 50, 30  # that are typed in; and columns that are offered a label


@dataclass(frozen=True)
class Control:
    """How one option is set."""

    name: str
    flag: str
    help: str
    type: str  # checkbox, select, checkboxes, column, columns, lines or text
    choices: tuple[str, ...]
    hint: str

    @classmethod
    def of(cls, entry: Field[Any]) -> "Control":
        spec = spec_of(entry)
        types = ("select", "checkboxes") if spec.choices else ("text", "lines")
        types = ("column", "columns") if spec.metavar == "COLUMN" else types
        kind = "checkbox" if spec.kind is bool else types[spec.shape != "one"]
        default = getattr(Options(), entry.name)
        hint = str(default) if default and spec.shape == "one" else spec.metavar
        return cls(entry.name, flag_of(entry), spec.help, kind, spec.choices, hint)


def _groups() -> dict[str, list[Control]]:
    """Every option under its heading in --help."""
    groups: dict[str, list[Control]] = {}
    for entry in fields(Options):
        if heading := spec_of(entry).opens:
            controls = groups.setdefault(heading, [])
        if entry.name in form.OPTIONS and entry.name not in IN_PLAIN_VIEW:
            controls.append(Control.of(entry))
    return {heading: controls for heading, controls in groups.items() if controls}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count=digits.count, bare_name=bare_name)
    environment.globals.update(
        groups=_groups(),
        families=FAMILIES,
        kinds=form.KINDS,
        samples=SAMPLES,
        most_bytes=MOST_BYTES,
        too_large=TOO_LARGE,
        words=load_words(None),
        values_in=values_in,
    )
    return environment


class View:
    """What the templates know, as `page`."""

    def __init__(self, workspace: Workspace, token: str) -> None:
        self.work, self.token, self.form = workspace, token, workspace.choices.form
        self.given, self.awaited = workspace.choices.given, workspace.choices.awaited
        self.overview = workspace.file.overview if workspace.file else None
        self.columns = self.overview.columns if self.overview else []
        self.question = form.question_of(self.form, self.overview)
        self.written = (
            workspace.choices.question(workspace.file) if workspace.file else self.question
        )
        jobs = list(filter(None, (workspace.download, workspace.answer)))
        self.busy = next((job for job in jobs if job.status == "working"), None)
        refusals = (workspace.obstacle, *(job.refusal for job in jobs))
        self.refusal: InputError | None = next(filter(None, refusals), None)
        self.is_hint = isinstance(self.refusal, Incomplete)

    def value(self, name: str) -> str:
        return form.value_of(self.form, name)

    def values(self, name: str) -> list[str]:
        return [text for text in self.form.get(name, ()) if text]

    def names(self, *types: str) -> list[str]:
        return [one.name for one in self.columns if one.type in types]

    def offered(self, role: str) -> list[str]:
        names = offered(self.question.kind, role, self.overview) if self.overview else []
        return [name for name in names if role == "outcome" or name != self.question.outcome]

    def levels(self, name: str) -> tuple[str, ...]:
        """None for a column of numbers or dates."""
        if not self.work.file or name not in self.names("category", "two_values"):
            return ()
        return self.work.file.data.categories(name).present_levels()

    def ways(self, refusal: InputError) -> Iterator[tuple[Any, bool, dict[str, list[str]]]]:
        return ((way, form.is_open(way), form.taking(way, self.form)) for way in refusal.ways)

    @property
    def inputs(self) -> dict[str, tuple[str, ...]]:
        """The columns of a typed case, each with its levels. An outcome is given as a number."""
        question = self.written
        return {n: () if n == question.outcome else self.levels(n) for n in question.inputs}

    @property
    def case_count(self) -> int:
        typed = self.value("q.ahead" if self.question.kind == "forecast" else "q.count")
        return min(int(typed[:9]), MOST_CASES) if typed.isdecimal() else 1

    @property
    def labelled(self) -> list[str]:
        """The columns of the model, and any that has a label or a unit."""
        q = self.written
        chosen = [q.outcome, q.subject, *q.predictors, q.unit, q.period, q.exposure]
        named = (
            name
            for kind in ("labels", "units")
            for name, x in form.by_column(self.form, kind).items()
            if any(x)
        )
        return list(dict.fromkeys([name for name in chosen if name][:MOST_NAMES] + list(named)))


def render(name: str, view: View) -> str:
    return _environment().get_template(name).render(page=view)


def update(view: View, parts: Iterable[str]) -> dict[str, Any]:
    """What the script needs to bring the page up to date."""
    work = view.work
    drawn = _environment().get_template("parts.html.j2").make_module({"page": view})
    made = work.download if work.download and work.download.product else None
    return {
        "parts": {name: str(getattr(drawn, name)()) for name in parts},
        "view": view.value("view") if view.given.get("data") else "start",
        "progress": view.busy.progress if view.busy else None,
        "answer": work.answer.number if work.answer and work.is_answered else None,
        "download": made.number if made else None,
        "is_refused": bool(view.refusal),
        "revision": work.revision,
    }
