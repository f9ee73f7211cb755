"""The report of `fit`, section by section."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ..model.naming import column_of
from ..workflows.fit import Analysis
from .document import Block, Code, Document, Heading, Text
from .fit_json import fit_json
from .house_style import HouseStyle, Sections, findings_list, terminal_notes
from .remedy import remedy_command
from .sections.answer import answer_section, answer_text
from .sections.appendix import appendix_section
from .sections.balance import balance_blocks
from .sections.data import data_section
from .sections.diagnostics import diagnostics_section
from .sections.effects import effects_section
from .sections.intervals import intervals_section
from .sections.left_out import left_out_blocks
from .sections.results import coefficients_table, results_section, shows_terms
from .sections.trust import trust_section
from .view import FitView

TERMINAL_COEFFICIENTS = 20


@dataclass(frozen=True)
class FitReport:
    analysis: Analysis
    style: HouseStyle
    group: str = ""

    def _title(self, v: FitView) -> Text:
        analysis = self.analysis
        covariates = analysis.questions.focus or analysis.covariates
        names = [v.name_of(covariate.node) for covariate in covariates]
        if not any(statement.is_asked for statement in analysis.answer.statements):
            for kind in ("predictions", "importance"):
                if getattr(analysis, kind):
                    return v.say(f"{kind}_title")
        if covariates and all(map(analysis.questions.is_randomised, covariates)):
            return v.say("trial_title", predictors=names)
        return v.say("fit_title", predictors=names)

    def document(self) -> Document:
        v = FitView(self.analysis, words := self.style.words)
        design = v.design
        findings = self.analysis.findings
        on_results = findings_list(
            words, findings, "results", "terms" if shows_terms(v) else "results"
        )
        variables = (design.columns, design.naming, findings)
        shown = {
            name
            for node in (design.formula.response, *design.formula.variables)
            for name in node.names
        }
        absorbed = [
            name
            for name in dict.fromkeys(
                column_of(node) for term in design.formula.absorbed for node in term
            )
            if name in design.columns and name not in shown
        ]
        sections: Sections = {
            "answer": partial(answer_section, v),
            "data": lambda: [
                *data_section(words, design.rows, *variables, self.group, absorbed=absorbed),
                *left_out_blocks(v),
                *balance_blocks(v),
            ],
            "results": partial(results_section, v, on_results),
            "effects": partial(effects_section, v),
            "trust": partial(trust_section, v),
            "intervals": partial(intervals_section, v, findings_list(words, findings, "intervals")),
            "diagnostics": partial(diagnostics_section, v),
            "appendix": partial(appendix_section, v, self.group),
        }
        kind = "groups" if v.compares_groups and v.variables else "fit"
        kind = v.family.name if f"kind.{v.family.name}" in words.labels else kind
        return self.style.document(words, kind, self._title(v), design.rows, sections, self.group)

    def summary(self) -> list[Block]:
        v = FitView(self.analysis, self.style.words)
        statements, _, verdict = answer_text(v)
        notes = terminal_notes(
            v.words, (f for f in self.analysis.findings if f.priority != "verdict")
        )
        heading = v.say("terminal_heading", formula=v.design.formula.text, rows=v.design.rows)
        command = remedy_command(self.analysis, folders=True)
        return [
            Heading(heading),
            statements,
            coefficients_table(v, TERMINAL_COEFFICIENTS),
            verdict,
            *([Code(command)] if command else []),
            *notes,
        ]

    def as_json(self) -> dict[str, Any]:
        return fit_json(FitView(self.analysis, self.style.words)) | (
            {"group": self.group} if self.group else {}
        )
