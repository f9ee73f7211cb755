"""What a chart is drawn on."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Canvas:
    figure: Any
    accent: str

    @property
    def width(self) -> float:
        return self.figure.get_figwidth()

    def axes(
        self, left: float = 0.6, right: float = 0.15, bottom: float = 0.42, top: float = 0.1
    ) -> Any:
        """Margins are in inches, and fixed: automatic layout would draw everything twice."""
        width, height = self.figure.get_size_inches()
        box = (
            left / width,
            bottom / height,
            1 - (left + right) / width,
            1 - (bottom + top) / height,
        )
        return self.figure.add_axes(box)
