"""All that the user has chosen, and the request that it comes to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError, quoted
from ..core.options import make_options
from ..data.dataset import Dataset
from ..project import Request
from ..report.export.repeat import changed_options
from ..workflows.proposal import Incomplete, Proposal, propose
from .form import (
    OPTIONS,
    Fields,
    fields_of,
    is_question,
    kind_of,
    options_of,
    question_of,
    value_of,
)
from .uploads import bare_name

HOUSE_STYLE = ("client", "author", "accent", "paper", "logo", "templates")  # outlasts the data


@dataclass(frozen=True)
class Choices:
    form: Fields = field(default_factory=dict)
    # The data, and the options that no field can set. A browser's own come only from uploads.
    given: Mapping[str, Any] = field(default_factory=dict)
    awaited: Mapping[str, str] = field(default_factory=dict)  # a project's files, by their names

    def with_fields(self, change: Fields) -> "Choices":
        """A new question gets a new formula."""
        is_asked_anew = any(
            name.startswith("q.") and name not in ("q.count", "q.ahead") for name in change
        )
        kept = {
            name: x for name, x in self.form.items() if not (is_asked_anew and name == "formula")
        }
        return replace(self, form={**kept, **change})

    def with_file(self, role: str, path: Path | None) -> "Choices":
        """New data start afresh, as options such as --skip would quietly apply to them too."""
        if role == "data" and role not in self.awaited:
            form, given = (
                {n: x for n, x in old.items() if n in HOUSE_STYLE}
                for old in (self.form, self.given)
            )
            return Choices(form, {**given, role: str(path)})
        given = {name: x for name, x in self.given.items() if name != role}
        awaited = {name: x for name, x in self.awaited.items() if name != role}
        return Choices(self.form, given | ({role: str(path)} if path else {}), awaited)

    @property
    def options(self) -> dict[str, Any]:
        return options_of(self.form) | {n: x for n, x in self.given.items() if n != "data"}

    def proposal(self, data: Dataset) -> Proposal:
        """That for the question. A formula of the user's own needs none."""
        try:
            if kind_of(self.form) == "own":
                raise Incomplete("Write a formula, such as sales ~ price.")
            return propose(question_of(self.form), data, self.options)
        except Incomplete:
            if not value_of(self.form, "formula").strip():
                raise
            return Proposal("", {})

    def request(self, proposal: Proposal) -> Request:
        if missing := [name for role, name in self.awaited.items() if role != "data"]:
            raise Incomplete(f"The project also needs {quoted(missing[0])}. Add it, or remove it.")
        formula = value_of(self.form, "formula").strip() or proposal.formula
        page = {n: x[0] if len(x) == 1 else x for n, x in self.form.items() if x and is_question(n)}
        return Request(
            "fit", [self.given["data"], formula], [], proposal.options | self.options, page
        )

    def without_proposed(self, data: Dataset) -> "Choices":
        """Drops the fields that only repeat the proposal, so that they follow the question."""
        form = {n: x for n, x in self.form.items() if n not in ("family", "formula")}
        given = {n: x for n, x in self.given.items() if not isinstance(x, dict)}
        try:
            proposal = Choices(form, given).proposal(data)
        except InputError:
            return self
        proposed = fields_of(proposal.options) | {"formula": [proposal.formula]}
        # What the project lacks must not come back with the question.
        if {*proposal.options} - {"family", *self.options}:
            return replace(self, form={**self.form, "q.kind": ["own"]})
        form = {"family": ["linear"], **self.form}
        form = {name: texts for name, texts in form.items() if texts != proposed.get(name)}
        is_typed = self.given.get("predict") == proposal.options.get("predict")
        return Choices(form, given if is_typed else self.given, self.awaited)


def choices_of(project: Request, uploaded: Mapping[str, Path] | None) -> Choices:
    """Those of a project. One that was `uploaded` can use only the files that were, too."""
    if project.command != "fit":
        raise InputError(
            f"The page opens projects of fit. Run this one of {project.command} with regreport run."
        )
    settings = make_options("fit", project.options)
    options = changed_options("fit", replace(settings, predict=None), folders=True, looks=True)
    given = {name: x for name, x in options.items() if name not in OPTIONS} | {
        "data": project.arguments[0]
    }
    given |= {"predict": settings.predict} if settings.predict else {}
    awaited = {}
    if uploaded is not None:
        if barred := sorted({"templates", "scheduler"} & {*given}):
            raise InputError(
                f"An uploaded project cannot set {barred[0]}. If you trust it, open it with "
                "regreport app PROJECT."
            )
        names = {role: bare_name(path) for role, path in given.items() if isinstance(path, str)}
        given = {role: x for role, x in given.items() if role not in names}
        given |= {role: str(uploaded[name]) for role, name in names.items() if name in uploaded}
        awaited = {role: name for role, name in names.items() if name not in uploaded}
    page = {
        name: list(map(str, texts if isinstance(texts, list) else [texts]))
        for name, texts in project.page.items()
        if is_question(name)
    }
    form = fields_of(options) | (page or {"q.kind": ["own"]})
    return Choices(form | {"formula": [project.arguments[1]], "view": ["page_one"]}, given, awaited)
