"""The report of `simulate`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ..workflows.simulate import Size, Study
from . import digits
from .charts import ranges
from .charts.traces import sample_with_line
from .document import Block, Bullets, Document, Figure, Panel, Paragraph, Row, Table
from .house_style import HouseStyle, Sections, findings_list
from .presentation import json_head
from .repeat import repeat_blocks
from .wording import Words

MOST_PANELS = 6


@dataclass(frozen=True)
class StudyReport:
    study: Study
    style: HouseStyle

    def document(self) -> Document:
        words, study = self.style.words, self.study
        sections: Sections = {
            "answer": lambda: [
                *self._statements(words),
                self._coverage(words),
                self._example(words),
            ],
            "results": lambda: [self._table(words), *findings_list(words, study.findings)],
            "appendix": partial(
                repeat_blocks, words, "simulate", study.scenario, study.options, None
            ),
        }
        title = words.say("simulate_title", scenario=study.scenario)
        return self.style.document(words, "simulate", title, None, sections)

    def summary(self) -> list[Block]:
        words = self.style.words
        return [
            *self._statements(words),
            self._table(words),
            *findings_list(words, self.study.findings),
        ]

    def _statements(self, words: Words) -> list[Block]:
        study, last = self.study, self.study.sizes[-1]
        answer = words.say(
            "simulate_answer",
            rows=last.rows,
            level=study.options.level,
            method=study.recommended,
            recommended=last.coverage[study.recommended].share[0],
            classical=last.coverage["classical"].share[0],
        )
        lesson = words.say("simulate_lesson", scenario=study.scenario, bias=last.bias)
        truth = words.say(
            "scenario_truth", scenario=study.scenario, correlation=study.options.correlation
        )
        return [Bullets([answer, lesson] if lesson else [answer], "lead"), Paragraph(truth)]

    def _coverage(self, words: Words) -> Figure:
        study, panels = self.study, []
        sizes = study.sizes[-MOST_PANELS:]
        lowest = min(
            100 * (c.share[0] - 2 * c.monte_carlo_error[0])
            for s in sizes
            for c in s.coverage.values()
        )
        limits = (min(lowest, 100 * study.options.level - 5) - 1, 100.5)
        for size in sizes:
            lines = []
            for method, coverage in size.coverage.items():
                share, margin = 100 * coverage.share[0], 200 * coverage.monte_carlo_error[0]
                label = words.label(f"method.{method}")
                lines.append(
                    ranges.Line(
                        label, share, share - margin, share + margin, method == study.recommended
                    )
                )
            name, level = words.label("axis.coverage"), 100 * study.options.level
            draw = partial(ranges.forest, lines=lines, name=name, reference=level, limits=limits)
            width, each = (1.0, 0.26) if len(sizes) == 1 else (0.5, 0.15)
            shape = width, ranges.height_for(len(lines), each)
            panels.append(
                Panel(
                    draw,
                    words.say("coverage_alt"),
                    *shape,
                    words.say("sample_size_head", rows=size.rows),
                )
            )
        return Figure(
            words.say("simulate_caption", level=study.options.level, runs=study.options.runs),
            panels,
        )

    def _example(self, words: Words) -> Figure:
        sample, caption = self.study.example, words.say("example_caption")
        x = sample.x[:, 0]
        y = sample.line[0] + sample.line[1] * x + sample.errors[:, 0]
        return Figure(
            caption, [Panel(partial(sample_with_line, x=x, y=y, line=sample.line), caption, 1, 2.0)]
        )

    def _table(self, words: Words) -> Table:
        study, rows = self.study, []
        for size in study.sizes:
            rows.append(Row([words.say("sample_size_head", rows=size.rows)], "group"))
            for method, coverage in size.coverage.items():
                error = 100 * coverage.monte_carlo_error[0]
                share = f"{digits.percent(coverage.share[0], 1)} ± {error:.1f}"
                widths = (
                    digits.significant(width[0])
                    for width in (coverage.mean_width, coverage.median_width)
                )
                style = "marked" if method == study.recommended else ""
                rows.append(Row([words.label(f"method.{method}"), share, *widths], style))
        header = list(map(words.label, ("method", "coverage", "mean_width", "median_width")))
        caption = words.say("simulate_table_caption", level=study.options.level)
        return Table(caption, header, rows, "lrrr", words.say("simulate_note"))

    def as_json(self) -> dict[str, Any]:
        study = self.study
        return json_head("simulate", study.options) | {
            "scenario": study.scenario,
            "runs": study.options.runs,
            "recommended": study.recommended,
            "methods": _methods(study.sizes[-1]),
            "by_rows": {
                size.rows: {"bias": size.bias, "methods": _methods(size)} for size in study.sizes
            },
            "findings": list(map(self.style.words.finding_as_json, study.findings)),
        }


def _methods(size: Size) -> dict[str, Any]:
    return {
        method: {
            "coverage": coverage.share[0],
            "coverage_error": coverage.monte_carlo_error[0],
            "mean_width": coverage.mean_width[0],
            "median_width": coverage.median_width[0],
        }
        for method, coverage in size.coverage.items()
    }
