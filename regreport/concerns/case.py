"""What a concern found.

A concern is a file in one of the folders here. It has a `TOPIC`, a `PRECEDENCE` (the lower is
mended first) and a function `find` from the evidence to its cases. It may set `USES_AUDIT`, and
`FOR_FORECASTS` if it bears on those too.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, dataclass_transform

from ..diagnostics.evidence import Evidence
from ..results.quantity import Phrase
from ..results.verdict import Alternative, Concern, Grade, Status, Subject
from .amendments import Amendment


@dataclass_transform()
@dataclass(kw_only=True)
class Case:
    """A subclass lists its facts as fields. The macro of its name, in snake case, words them."""

    alternatives: Sequence[Alternative] = ()
    blind_spot: Grade = "sound"  # for what no alternative can settle
    subjects: Sequence[Subject] | None = None  # that the blind spot touches, unless all do

    topic: ClassVar[str] = ""  # where it is not that of its file
    status: ClassVar[Status] = "pass"  # on the trust card, where it lowers no grade
    is_noteworthy: ClassVar[bool] = False  # page one says it in any case

    def __init_subclass__(cls, **settings: Any) -> None:
        for name, value in settings.items():
            setattr(cls, name, value)
        dataclass(cls)

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        """The changes worth trying, the simplest and most promising first."""
        return ()

    def as_concern(self, topic: str = "") -> Concern:
        key = re.sub(r"\B([A-Z])", r"_\1", type(self).__name__).lower()
        facts = {
            one.name: getattr(self, one.name)
            for one in fields(self)
            if one.repr and not one.kw_only
        }
        about = (self.status, self.blind_spot, self.subjects, self.is_noteworthy)
        return Concern(self.topic or topic, Phrase(key, facts), self.alternatives, *about)
