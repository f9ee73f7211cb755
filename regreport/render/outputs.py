"""Checks output paths before the work, and writes files whole or not at all."""

import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..core.errors import InputError, listed, quoted
from ..report.document import Document
from ..report.export.head import strict
from ..report.presentation import Presentation
from ..report.text.wording import Words
from .html import render_html
from .pdf import needed_browser, render_pdf


def _render_word(document: Document, words: Words) -> bytes:
    from .word import render_word

    return render_word(document, words)


def _render_excel(document: Document, words: Words) -> bytes:
    from .excel import render_excel

    return render_excel(document, words)


RENDERERS: dict[str, Callable[[Document, Words], bytes]] = {
    ".html": render_html,
    ".htm": render_html,
    ".pdf": render_pdf,
    ".docx": _render_word,
    ".xlsx": _render_excel,
}
SUFFIXES = (".html", ".pdf", ".docx", ".xlsx", ".json")


def check_outputs(paths: Sequence[Path], inputs: Iterable[Any]) -> None:
    protected = [Path(item) for item in inputs if isinstance(item, str | os.PathLike)]
    for path in paths:
        shown = quoted(path, 200)
        if path.suffix.lower() not in (*RENDERERS, ".json"):
            raise InputError(f"The output {shown} must end in one of {listed(SUFFIXES)}.")
        try:
            if path.is_dir():
                raise InputError(f"The output {shown} is a folder. Name a file.")
            if path.exists() and any(item.exists() and path.samefile(item) for item in protected):
                raise InputError(f"The output {shown} is one of the inputs. Give it another name.")
            if path.exists():
                path.open("r+b").close()  # a report that is open in Word is locked
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            # tempfile would try two billion names on Windows before it gave up.
            (probe := _temporary(folder / path.name)).touch(exist_ok=False)
            probe.unlink()
        except (OSError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"Cannot write {shown}: {getattr(error, 'strerror', error)}."
            ) from None
        if path.suffix.lower() == ".pdf":
            needed_browser()


def render(presentation: Presentation, paths: Sequence[Path]) -> dict[Path, bytes]:
    contents = {}
    suffixes = {path.suffix.lower() for path in paths}
    if suffixes - {".json"}:
        document, words = presentation.document(), presentation.style.words
        contents = {suffix: RENDERERS[suffix](document, words) for suffix in suffixes - {".json"}}
    if ".json" in suffixes:
        text = json.dumps(
            strict(presentation.as_json()), indent=2, ensure_ascii=False, allow_nan=False
        )
        contents[".json"] = f"{text}\n".encode(errors="replace")
    return {path: contents[path.suffix.lower()] for path in paths}


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Every file is complete under a temporary name before any takes its real one.

    After a fault, the earlier files and folders are as they were.
    """
    drafts: dict[Path, Path] = {}
    with ExitStack() as leftovers, ExitStack() as undo:
        try:
            for path, content in contents.items():
                path = path.resolve()
                for folder in (folder for folder in reversed(path.parents) if not folder.exists()):
                    folder.mkdir(exist_ok=True)  # another thread may have come first
                    undo.callback(_quietly, folder.rmdir)
                draft = drafts.setdefault(path, _temporary(path))
                undo.callback(_quietly, draft.unlink)
                draft.write_bytes(content)
                if path.exists():
                    shutil.copymode(path, draft)  # a private report stays private
            for path, draft in drafts.items():
                if path.exists() and len(drafts) > 1:
                    earlier = path.replace(_temporary(path))
                    undo.callback(_quietly, partial(earlier.replace, path))
                    leftovers.callback(_quietly, earlier.unlink)
                draft.replace(path)
                undo.callback(_quietly, path.unlink)
        except OSError as error:
            raise InputError(f"Cannot write {quoted(path, 200)}: {error.strerror}.") from None
        undo.pop_all()


def _temporary(path: Path) -> Path:
    return path.with_name(f".regreport-{uuid.uuid4().hex}")


def _quietly(step: Callable[[], Any]) -> None:
    with suppress(OSError):
        step()
