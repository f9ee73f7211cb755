"""Opens a project file as choices on the page."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.options import make_options
from ..project import Request
from ..report.export.repeat import changed_options
from .choices import Choices, OpenFile
from .form import (
    OPTIONS,
    fields_of,
    is_question,
    options_of,
)
from .uploads import bare_name


def choices_of(project: Request, uploaded: Mapping[str, Path] | None) -> Choices:
    """Those of a project. One that was `uploaded` can use only the files that were, too."""
    if project.command != "fit":
        raise InputError(
            f"The page opens projects of fit. Run this one of {project.command} with regreport run."
        )
    settings = make_options("fit", project.options)
    options = changed_options("fit", replace(settings, predict=None), folders=True, looks=True)
    given = {name: x for name, x in options.items() if name not in OPTIONS}
    given["data"] = project.arguments[0]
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
    form = fields_of(options | {"family": settings.family}) | (page or {"q.kind": ["own"]})
    return Choices(form | {"formula": [project.arguments[1]], "view": ["page_one"]}, given, awaited)


def following_the_question(project: Choices, file: OpenFile) -> Choices:
    """Without the fields that only repeat the proposal, so that they change with the question.

    Where the question would then come to another analysis, the project stands without it.
    """
    with suppress(InputError):
        form = {n: x for n, x in project.form.items() if n not in ("family", "formula")}
        untyped = {n: x for n, x in project.given.items() if not isinstance(x, dict)}
        proposal = Choices(form, untyped).proposal(file)
        proposed = fields_of(proposal.options) | {"formula": [proposal.formula]}
        form = {name: texts for name, texts in project.form.items() if texts != proposed.get(name)}
        is_typed = project.given.get("predict") == proposal.options.get("predict")
        found = Choices(form, untyped if is_typed else project.given)
        wanted = options_of(project.form) | {n: x for n, x in project.given.items() if n != "data"}
        if make_options("fit", found.proposal(file).options | found.options) == make_options(
            "fit", wanted
        ):
            return found
    return replace(project, form={**project.form, "q.kind": ["own"]})
