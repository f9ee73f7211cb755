"""A fact that the reader must be told. Its sentence is the template macro named by its key."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Severity = Literal["note", "caution", "problem"]


@dataclass(frozen=True)
class Finding:
    key: str
    severity: Severity
    facts: Mapping[str, Any]


def note(key: str, **facts: Any) -> Finding:
    return Finding(key, "note", facts)


def caution(key: str, **facts: Any) -> Finding:
    return Finding(key, "caution", facts)
