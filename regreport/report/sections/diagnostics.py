"""The section of diagnostic plots."""

from ..charts.drawing import MOST_DOTS
from ..charts.residuals import Diagnostics
from ..document import Block, Figure, Panel
from ..view import FitView


def diagnostics_section(v: FitView) -> list[Block]:
    evidence = v.analysis.evidence
    if not evidence:
        return []
    charts = Diagnostics(evidence.fit, evidence.influence, evidence.classification, v.words.label)
    names = [*v.family.panels, "leverage", *["time"] * bool(v.design.rows.time)]
    panels = []
    for name in names:
        is_alone = name == names[-1] and len(names) % 2
        title, advice = v.words.label(f"panel.{name}"), v.say(f"look_{name}")
        size = (1.0, 1.7) if is_alone else (0.5, 2.05)
        panels.append(Panel(getattr(charts, name), title, *size, title, advice))
    # A figure is never split, so each line of plots is one.
    thinned = MOST_DOTS * (v.rows > MOST_DOTS)
    return [
        Figure(v.say("diagnostics_caption", thinned=thinned, part=at), panels[at : at + 2])
        for at in range(0, len(panels), 2)
    ]
