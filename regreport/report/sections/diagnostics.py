"""The section of diagnostic plots."""

from functools import partial

from ..charts.drawing import MOST_DOTS
from ..charts.residuals import ResidualPlots
from ..document import Block, Figure, Panel
from ..text.view import FitView


def diagnostics_section(v: FitView) -> list[Block]:
    plots = ResidualPlots(v.results, v.exhibits, v.words.label)
    names = list(v.exhibits.plots)
    panels = []
    for name in names:
        is_alone = name == names[-1] and len(names) % 2
        title, advice = v.words.label(f"panel.{name}"), v.say(f"look_{name}")
        size = (1.0, 1.7) if is_alone else (0.5, 2.05)
        panels.append(Panel(partial(plots.draw, name), title, *size, title, advice))
    # A figure is never split, so each line of plots is one.
    thinned = MOST_DOTS if v.rows > MOST_DOTS else 0
    return [
        Figure(v.say("diagnostics_caption", thinned=thinned, part=at), panels[at : at + 2])
        for at in range(0, len(panels), 2)
    ]
