"""What every format prints. Text is escaped markup in which only b, i and code occur."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from typing import Any

from markupsafe import Markup, escape

Text = Markup | str  # a plain string is the user's, and is always escaped


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: str = "body"  # or "lead" or "note"


@dataclass(frozen=True)
class Heading:
    text: Text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]
    style: str = "body"  # or "lead" or "numbered"
    start: int = 1


@dataclass(frozen=True)
class Cell:
    """A table cell with a second, smaller line: a status or a detail."""

    text: Text
    detail: Text = ""
    status: str = ""


@dataclass(frozen=True)
class Row:
    cells: Sequence[Text | Cell]
    style: str = ""  # or "marked", "group" (one cell across the table) or "muted"


@dataclass(frozen=True)
class Table:
    caption: Text
    header: Sequence[Text]
    rows: Sequence[Row]
    align: str  # one of l and r for each column
    note: Text = ""
    style: str = "numbers"  # "card" for prose, "wide" for many columns, "roomy" for details inline
    whole: "Callable[[], Table] | None" = None  # with the rows that a page has no room for


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Any], None]  # given a canvas
    alt: Text
    width: float  # a share of the text's width
    height: float  # in inches
    title: Text = ""
    caption: Text = ""


@dataclass(frozen=True)
class Figure:
    caption: Text
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Callout:
    status: str
    title: Text
    paragraphs: Sequence[Text]


@dataclass(frozen=True)
class Code:
    text: str


Block = Paragraph | Heading | Bullets | Table | Figure | Callout | Code


@dataclass(frozen=True)
class Section:
    key: str
    title: Text
    blocks: Sequence[Block]
    is_folded: bool = False  # on screen; it is then not printed


@dataclass(frozen=True)
class Logo:
    png: bytes
    aspect: float


@dataclass(frozen=True)
class Look:
    accent: str
    paper: str
    logo: Logo | None


@dataclass(frozen=True)
class Document:
    kind: Text
    title: Text
    details: Sequence[tuple[Text, Text]]
    sections: Sequence[Section]
    look: Look
    author: str = ""

    @property
    def in_print(self) -> "Document":
        return replace(self, sections=[one for one in self.sections if not one.is_folded])


def printable(text: str) -> str:
    """Without control characters, which break Word files and can drive a terminal."""
    if text.isprintable():
        return str(text)
    return "".join(
        c if c.isprintable() or (c.isspace() and c > "\x1f") or c == "\n" else " " for c in text
    )


class _Runs(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[str] = []
        self.runs: list[tuple[str, frozenset[str]]] = []

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self.open:
            self.open.remove(tag)

    def handle_data(self, data: str) -> None:
        self.runs.append((printable(data), frozenset(self.open)))


def runs(text: Text) -> Iterator[tuple[str, frozenset[str]]]:
    """Stretches of text, each with the tags around it."""
    if not isinstance(text, Markup):
        return iter([(printable(text), frozenset())])
    parser = _Runs()
    parser.feed(str(escape(text)))
    parser.close()
    return iter(parser.runs)


def plain(text: Text) -> str:
    return "".join(words for words, _ in runs(text))
