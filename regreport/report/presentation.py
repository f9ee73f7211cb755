"""What each command's result must offer in order to be printed."""

from typing import Any, Protocol

from .document import Block, Document
from .house_style import HouseStyle


class Presentation(Protocol):
    @property
    def style(self) -> HouseStyle: ...

    def document(self) -> Document: ...

    def summary(self) -> list[Block]:
        """What the terminal shows."""

    def as_json(self) -> dict[str, Any]: ...
