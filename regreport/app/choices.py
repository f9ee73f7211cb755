"""All that the user has chosen, and the request that it comes to."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError, quoted
from ..data.dataset import Dataset
from ..formula.syntax import parse
from ..formula.terms import sides
from ..project import Request
from ..results.overview import Overview
from ..workflows.proposal import Proposal, family_for, propose
from ..workflows.question import WITH_SCENARIOS, Incomplete, Question
from .form import (
    Fields,
    is_cosmetic,
    is_question,
    kind_of,
    options_of,
    question_of,
    value_of,
)

HOUSE_STYLE = ("client", "author", "accent", "paper", "logo", "templates")  # outlasts the data


@dataclass(frozen=True)
class OpenFile:
    path: str
    how: Any  # when it was saved, and all that bears on its reading
    data: Dataset
    overview: Overview


@dataclass(frozen=True)
class Choices:
    form: Fields = field(default_factory=dict)
    # The data, and the options that no field can set. A browser's own come only from uploads.
    given: Mapping[str, Any] = field(default_factory=dict)
    awaited: Mapping[str, str] = field(default_factory=dict)  # a project's files, by their names

    def with_fields(self, change: Fields) -> "Choices":
        """A new question gets a new formula, and a new outcome a new family too."""
        outdated = set[str]()
        if any(name.startswith("q.") and name not in ("q.count", "q.ahead") for name in change):
            outdated = {"formula", "family"} if "q.outcome" in change else {"formula"}
        kept = {name: texts for name, texts in self.form.items() if name not in outdated}
        return replace(self, form={**kept, **change})

    def with_looks_of(self, later: "Choices") -> "Choices":
        """Going back undoes no title or label, unless it is to other data."""
        if later.given.get("data") != self.given.get("data"):
            return self
        looks = {name: texts for name, texts in later.form.items() if is_cosmetic(name)}
        logo = {name: path for name, path in later.given.items() if name == "logo"}
        return replace(self, form={**self.form, **looks}, given={**self.given, **logo})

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
        """A file of scenarios is set aside under a question that has none."""
        aside = ("data",) if kind_of(self.form) in (*WITH_SCENARIOS, "own") else ("data", "predict")
        return options_of(self.form) | {n: x for n, x in self.given.items() if n not in aside}

    def question(self, file: OpenFile) -> Question:
        """With the columns of the user's own formula, if there is one."""
        question = question_of(self.form, file.overview)
        with suppress(InputError):  # there is none, or it is half typed
            return question.as_written(value_of(self.form, "formula"), file.data)
        return question

    def proposal(self, file: OpenFile) -> Proposal:
        """That for the question. Under the user's own formula, only what still suits it."""
        own = value_of(self.form, "formula").strip()
        try:
            if kind_of(self.form) == "own":
                raise Incomplete("Write a formula, such as sales ~ price.")
            proposal = propose(question_of(self.form, file.overview), file.data, self.options)
        except Incomplete:
            if not own:
                raise
            proposal = Proposal("", {})
        return replace(proposal, options=self._for_own(own, proposal, file)) if own else proposal

    def _for_own(self, formula: str, proposal: Proposal, file: OpenFile) -> dict[str, Any]:
        question, left = self.question(file), sides(parse(formula))[0]
        family = "logistic" if left.is_call("cbind") else "linear"
        if proposal.formula and left == sides(parse(proposal.formula))[0]:
            family = proposal.options["family"]
        elif left.kind == "name" and question.outcome and question.kind != "own":
            family = family_for(question, file.data)
        if question.kind == "own":
            return {"family": family}
        try:
            options = propose(question, file.data, {"family": family} | self.options).options
        except Incomplete:
            if question.kind in WITH_SCENARIOS:
                raise
            return {"family": family}
        if not proposal.options.get("importance"):
            options.pop("importance", None)
        return options

    def request(self, proposal: Proposal) -> Request:
        if missing := [name for role, name in self.awaited.items() if role != "data"]:
            raise Incomplete(f"The project also needs {quoted(missing[0])}. Add it, or remove it.")
        formula = value_of(self.form, "formula").strip() or proposal.formula
        page = {n: x[0] if len(x) == 1 else x for n, x in self.form.items() if x and is_question(n)}
        return Request(
            "fit", [self.given["data"], formula], [], proposal.options | self.options, page
        )
