"""The process that analyses. It can be ended at once, which a thread cannot."""

import io
import signal
import tempfile
import traceback
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.threads import listener
from .samples import sample_path


@dataclass(frozen=True)
class Task:
    data: str
    formula: str
    options: Mapping[str, Any]
    format: str  # "page_one" or "whole" for the screen, or else that of a file to take away
    saved_at: int = 0  # of the data


@dataclass(frozen=True)
class Product:
    content: bytes
    suffix: str
    result: Mapping[str, Any]  # the verdict and the remedy, as the JSON has them


class _Superseded(BaseException):
    """A newer task is waiting. No handler of errors may take this for one."""


def work(connection: Connection, folder: str) -> None:
    """Takes (number, task) and sends (number, kind, value). A task of None only stops the last."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server stops it
    tempfile.tempdir = folder  # so that nothing is left if it is ended
    maker, number = _Maker(), 0

    def tell(*progress: Any) -> None:
        if connection.poll():
            raise _Superseded
        connection.send((number, "progress", progress))

    listener.set(tell)
    with suppress(_Superseded):  # a first run loads the fonts and the templates
        sample = str(sample_path("advertising"))
        maker.make(Task(sample, "sales ~ facebook", {"resamples": 100}, "page_one"), tell)
    with suppress(EOFError, BrokenPipeError):
        while True:
            number, task = connection.recv()
            connection.send((number, "started", None))
            connection.send((number, *_outcome(partial(maker.make, task, tell) if task else None)))


def _outcome(make: Any) -> tuple[str, Any]:
    try:
        return ("done", make()) if make else ("cancelled", None)
    except _Superseded:
        return "cancelled", None
    except InputError as refusal:
        return "refused", refusal
    except MemoryError:
        return "refused", InputError("This model needs more memory than is free.")
    except Exception as error:
        traceback.print_exc()
        return "refused", InputError(f"regreport failed, with {error!r}. The terminal has more.")


class _Maker:
    """Keeps the last report, from which another format needs no new analysis."""

    def __init__(self) -> None:
        self.request: Any = None
        self.report: Any = None

    def make(self, task: Task, tell: Any) -> Product:
        from .. import api

        if (request := (task.data, task.saved_at, task.formula, task.options)) != self.request:
            self.request = self.report = None
            tell("Fitting", 0, 0)
            self.report, self.request = (
                api.analyze(task.data, task.formula, **task.options),
                request,
            )
        tell("Drawing", 0, 0)
        report, found = self.report, self.report.to_dict()
        result = {key: found.get(key) for key in ("verdict", "remedy")}
        if task.format in ("page_one", "whole"):
            page = report.page_one() if task.format == "page_one" else report.render("html")
            return Product(page, "html", result)
        if not isinstance(report, api.GroupedReport):
            return Product(report.render(task.format), task.format, result)
        with (
            tempfile.TemporaryDirectory() as folder,
            zipfile.ZipFile(packed := io.BytesIO(), "w") as archive,
        ):
            for path in report.save(Path(folder, f"{api.GROUP}.{task.format}")):
                archive.write(path, path.name)
        return Product(packed.getvalue(), "zip", result)
