"""What every kind of report shares: the masthead, the branding and the choice of sections."""

import datetime
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from ..core.errors import InputError, quoted
from ..core.findings import Finding, Place
from ..core.options import Options
from ..results.rows import Rows
from .charts.colours import legible
from .document import Block, Bullets, Document, Logo, Look, Section, Text
from .markdown import markdown_blocks
from .text.wording import Words, load_words

Sections = Mapping[str, Callable[[], list[Block]]]  # built only if they are wanted
LOGO_PIXELS = 900


@dataclass(frozen=True)
class HouseStyle:
    """Built before the analysis, so that a missing logo or a broken template is refused at once."""

    options: Options
    look: Look

    @classmethod
    def of(cls, options: Options) -> "HouseStyle":
        load_words(options.templates)
        logo = _logo(options.logo) if options.logo else None
        return cls(options, Look(legible(options.accent), options.paper, logo))

    @property
    def words(self) -> Words:
        """Loaded on each use: templates cannot be sent to another process."""
        return load_words(self.options.templates)

    def document(
        self,
        words: Words,
        kind: str,
        title: Text,
        rows: Rows | None,
        sections: Sections,
        group: str = "",
    ) -> Document:
        options = self.options
        today = datetime.date.today()
        details: dict[str, Text | None] = {
            "client": options.client,
            "author": options.author,
            "date": options.date or f"{today.day} {today:%B %Y}",
        }
        if rows:
            name = rows.source.name if rows.source.name != "-" else ""
            details["data"] = words.say("data_detail", source=name, rows=rows.used)
        chosen = list(filter(options.shows, sections)) or list(sections)
        built = [
            Section(
                key,
                words.label(f"section.{key}"),
                self._blocks(key, sections),
                options.is_folded(key),
            )
            for key in chosen
        ]
        return Document(
            words.label(f"kind.{kind}"),
            words.say("title_for_group", title=options.title or title, group=group),
            [(words.label(key), value) for key, value in details.items() if value],
            [section for section in built if section.blocks],
            self.look,
            options.author or "",
        )

    def _blocks(self, key: str, sections: Sections) -> list[Block]:
        written = markdown_blocks(self.options.text[key]) if key in self.options.text else []
        return written + sections[key]()


def findings_list(words: Words, findings: Iterable[Finding], *places: Place) -> list[Block]:
    return _bullets(words, [finding for finding in findings if finding.place in places])


def terminal_notes(words: Words, findings: Iterable[Finding]) -> list[Block]:
    return _bullets(words, [finding for finding in findings if finding.priority != "detail"])


def _bullets(words: Words, findings: list[Finding]) -> list[Block]:
    return [Bullets(list(map(words.finding, findings)))] if findings else []


def _logo(path: str) -> Logo:
    """Saved afresh, which also drops whatever metadata the file carried."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=("PNG", "JPEG")) as original:
            image = ImageOps.exif_transpose(original).convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        raise InputError(f"The logo {quoted(path, 200)} is missing or not a PNG or JPEG.") from None
    image.thumbnail((LOGO_PIXELS, LOGO_PIXELS))
    image.info.clear()
    image.save(buffer := io.BytesIO(), "PNG")
    return Logo(buffer.getvalue(), image.width / image.height)
