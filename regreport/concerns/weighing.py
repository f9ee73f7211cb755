"""Runs every concern, and puts the verdict together."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from ..diagnostics.evidence import Evidence
from ..results.verdict import Concern, Verdict
from .agreement import compare_methods
from .case import Case


class DataFine(Case): ...


@cache
def _concerns() -> list[Any]:
    folder, package = [str(Path(__file__).parent)], f"{__package__}."
    modules = (import_module(one.name) for one in pkgutil.walk_packages(folder, package))
    return sorted((one for one in modules if hasattr(one, "TOPIC")), key=lambda one: one.PRECEDENCE)


def cases_of(evidence: Evidence) -> list[tuple[Case, Concern]]:
    """What each concern found, with its row of the trust card."""
    found = []
    for module in _concerns():
        # A forecast states no slope, and allows for the errors that its series carries.
        if evidence.forecast and not getattr(module, "FOR_FORECASTS", False):
            continue
        is_fresh = getattr(module, "USES_AUDIT", False)
        cases = module.find(evidence) if is_fresh else evidence.once(module.find)
        found += [(case, case.as_concern(module.TOPIC)) for case in cases]
    if not any(concern.topic == "data" for _, concern in found):
        found.insert(0, (DataFine(), DataFine().as_concern("data")))
    return found


def judge(evidence: Evidence) -> Verdict:
    concerns = [concern for _, concern in cases_of(evidence)]
    return Verdict(concerns, compare_methods(evidence, {concern.key for concern in concerns}))
