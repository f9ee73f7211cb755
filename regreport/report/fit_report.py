"""The report of `fit`, section by section."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ..results.estimands import Policy
from ..results.fit import Results
from .document import Block, Bullets, Code, Document, Heading, Text
from .export.fit_json import fit_json
from .export.repeat import remedy_command
from .house_style import HouseStyle, Sections, findings_list, terminal_notes
from .sections.answer import answer_section, statement_bullets
from .sections.appendix import appendix_section
from .sections.data import data_section
from .sections.diagnostics import diagnostics_section
from .sections.effects import effects_section
from .sections.imbalances import imbalance_blocks
from .sections.imputation import imputation_blocks
from .sections.intervals import intervals_section, method_notes
from .sections.results import coefficients_table, results_section
from .sections.technical import technical_section
from .sections.trust import trust_section
from .sections.verdict import verdict_box
from .text.view import FitView

TERMINAL_COEFFICIENTS = 20


@dataclass(frozen=True)
class FitReport:
    results: Results
    style: HouseStyle
    group: str = ""

    def _title(self, v: FitView) -> Text:
        results = self.results
        variables = results.focus or results.variables
        names = [v.name_of(variable.node) for variable in variables]
        if results.forecast:
            return v.say("forecast_title")
        if isinstance(policy := results.claims[0].estimand, Policy):
            return v.say("policy_title", variable=policy.switch.conditions[0].variable.node)
        if not any(said.is_asked for said in results.statements):
            if found := results.predictions:
                return v.say("solved_title" if found.solved else "predictions_title")
            if results.importance and not results.focus:
                return v.say("importance_title")
        if variables and all(variable.is_randomised for variable in variables):
            return v.say("trial_title", predictors=names)
        are_many = len(names) > 3 or len("".join(names)) > 70
        are_groups = all(variable.levels for variable in variables)
        return v.say("fit_title", predictors=names, are_many=are_many, are_groups=are_groups)

    def document(self) -> Document:
        results, words = self.results, self.style.words
        v, findings = FitView(results, words), results.findings
        on_results = findings_list(words, findings, "results")
        sections: Sections = {
            "answer": partial(answer_section, v),
            "data": lambda: [
                *data_section(words, results, v.exhibits.description, self.group),
                *imputation_blocks(v),
                *imbalance_blocks(v),
            ],
            "results": partial(results_section, v, on_results),
            "effects": partial(effects_section, v),
            "trust": partial(trust_section, v),
            "intervals": partial(intervals_section, v, findings_list(words, findings, "intervals")),
            "diagnostics": partial(diagnostics_section, v),
            "appendix": partial(appendix_section, v),
            "technical": partial(technical_section, v, findings_list(words, findings, "technical")),
        }
        kind = "groups" if v.compares_groups and v.variables else "fit"
        kind = v.family.name if f"kind.{v.family.name}" in words.labels else kind
        return self.style.document(words, kind, self._title(v), results.rows, sections, self.group)

    def summary(self) -> list[Block]:
        results = self.results
        v = FitView(results, self.style.words)
        blocks: list[Block] = [
            Heading(v.say("terminal_heading", formula=results.formula.text, rows=results.rows)),
            statement_bullets(v),
            coefficients_table(v, TERMINAL_COEFFICIENTS),
            verdict_box(v),
        ]
        if on_methods := v.tell(method_notes(v)):
            blocks.append(Bullets([on_methods]))
        if command := remedy_command(results, folders=True):
            blocks.append(Code(command))
        return blocks + terminal_notes(
            v.words, (f for f in results.findings if f.priority != "verdict")
        )

    def as_json(self) -> dict[str, Any]:
        found = fit_json(FitView(self.results, self.style.words))
        return found | ({"group": self.group} if self.group else {})
