"""The sample data that the page offers, each with a question to start from. All are simulated."""

from importlib.resources import files
from pathlib import Path

SAMPLES: dict[str, dict[str, list[str]]] = {
    "survey": {
        "q.kind": ["drivers"],
        "q.outcome": ["satisfaction"],
        "q.columns": ["price", "quality", "support", "delivery"],
    },
    "trial": {
        "q.kind": ["groups"],
        "q.outcome": ["after"],
        "q.subject": ["arm"],
        "q.is_randomised": ["on"],
        "q.columns": ["before"],
        "labels.after": ["final weight"],
        "labels.before": ["first weight"],
        "labels.arm": ["programme"],
        "units.after": ["kg"],
    },
    "pay": {
        "q.kind": ["gap"],
        "q.outcome": ["salary"],
        "q.subject": ["sex"],
        "q.columns": ["grade", "tenure"],
        "q.in_percent": ["on"],
    },
    "stores": {
        "q.kind": ["policy"],
        "q.outcome": ["sales"],
        "q.subject": ["scheme"],
        "q.unit": ["store"],
        "q.period": ["year"],
    },
    "orders": {"q.kind": ["forecast"], "q.outcome": ["orders"], "q.period": ["month"]},
}


def sample_path(name: str) -> Path:
    return Path(str(files("regreport_samples") / f"{name}.csv"))
