"""The files that the browser hands over, in a folder that goes when the page stops."""

import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import Any

from ..core.errors import InputError, quoted
from ..design.columns.opening import typed_scenarios

MOST_BYTES, MOST_IN_ALL = 500 * 10**6, 4 * 10**9
TOO_LARGE = (
    f"The page takes a file of up to {MOST_BYTES // 10**6} MB, and {MOST_IN_ALL // 10**9} GB in "
    "all. "
    "Open a larger one with regreport app FILE."
)


def bare_name(path: str) -> str:
    """Without any folder, in either system's spelling."""
    return PureWindowsPath(path).name


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder, self.size = folder, 0
        self.by_name: dict[str, Path] = {}  # the latest of each

    def _new_path(self, name: str) -> Path:
        """In a folder of its own, so that going back finds an earlier file of the same name."""
        return Path(tempfile.mkdtemp(dir=self.folder), name)

    async def receive(self, name: str, length: int, chunks: AsyncIterator[bytes]) -> Path:
        if length > (room := min(MOST_BYTES, MOST_IN_ALL - self.size)):
            raise InputError(TOO_LARGE)
        if not (name := bare_name(name)).strip(". ") or not name.isprintable():
            raise InputError(f"{quoted(name)} cannot be the name of a file.")
        path = self._new_path(name)
        try:
            with ExitStack() as unfinished, path.open("wb") as file:
                unfinished.callback(path.unlink)
                async for chunk in chunks:
                    if file.tell() + len(chunk) > room:
                        raise InputError(TOO_LARGE)
                    file.write(chunk)
                unfinished.pop_all()
                self.size += file.tell()
        except OSError as error:
            raise InputError(f"Cannot keep {quoted(name)}: {error.strerror}.") from None
        self.by_name[name] = path
        return path

    def table(self, columns: Mapping[str, Sequence[Any]]) -> Path:
        """Scenarios as a file, which a command can name."""
        text = typed_scenarios(columns).to_csv(index=False, float_format="%.15g")
        path = self.folder / sha256(text.encode()).hexdigest()[:16] / "new_cases.csv"
        if not path.exists():
            path.parent.mkdir()
            path.write_text(text, encoding="utf-8")
        return path
