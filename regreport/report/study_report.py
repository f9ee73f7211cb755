"""The report of `simulate`."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from ..results.commands import Size, Study
from .charts import ranges
from .charts.traces import sample_with_line
from .document import Block, Bullets, Document, Figure, Panel, Paragraph, Row, Table
from .export.head import json_head
from .export.repeat import repeat_blocks
from .house_style import HouseStyle, Sections, findings_list
from .text import digits
from .text.wording import Words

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
            recommended=last.methods[study.recommended].coverage,
            classical=last.methods["classical"].coverage,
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
            100 * (c.coverage - 2 * c.coverage_error) for s in sizes for c in s.methods.values()
        )
        limits = (min(lowest, 100 * study.options.level - 5) - 1, 100.5)
        for size in sizes:
            lines = []
            for method, found in size.methods.items():
                share, margin = 100 * found.coverage, 200 * found.coverage_error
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
        draw, caption = (
            partial(sample_with_line, sample=self.study.example),
            words.say("example_caption"),
        )
        return Figure(caption, [Panel(draw, caption, 1, 2.0)])

    def _table(self, words: Words) -> Table:
        study, rows = self.study, []
        for size in study.sizes:
            rows.append(Row([words.say("sample_size_head", rows=size.rows)], "group"))
            for method, found in size.methods.items():
                error = 100 * found.coverage_error
                share = f"{digits.percent(found.coverage, 1)} ± {error:.1f}"
                widths = (
                    digits.significant(width) for width in (found.mean_width, found.median_width)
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
    return {method: asdict(found) for method, found in size.methods.items()}
