"""Hands tasks to the worker, so that only the newest can give an answer."""

import multiprocessing
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from threading import RLock, Thread, Timer
from typing import Any

import psutil

from ..core.errors import InputError
from .worker import Product, Task, work

PATIENCE = 1.0  # seconds for an earlier task to give way, before its process is ended


@dataclass
class Job:
    number: int
    task: Task | None
    status: str = "working"  # then "done", "refused" or "cancelled"
    progress: tuple[str, int, int] = ("Starting", 0, 0)
    product: Product | None = None
    refusal: InputError | None = None


class Runner:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock, self._numbers = folder, RLock(), count(1)
        self._newest = Job(0, None, "done")
        self._begun = 0  # the number of the task in hand, if any
        self._connection: Connection | None = None
        self._spawn()

    def _spawn(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit the server's threads
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=work, args=(theirs, str(self._folder)))
        self._process.start()
        theirs.close()
        self._begun = 0
        Thread(target=self._listen, args=[self._connection], daemon=True).start()

    def start(self, task: Task | None) -> Job:
        """Any earlier job that is unfinished is cancelled."""
        with self._lock:
            if self._newest.status == "working":
                self._newest.status = "cancelled"
            job = self._newest = Job(next(self._numbers), task)
            self._send(job)
        timer = Timer(PATIENCE, self._insist, [job])
        timer.daemon = True
        timer.start()
        return job

    def _send(self, job: Job) -> None:
        if not self._connection:
            self._spawn()
        assert self._connection
        with suppress(OSError):  # the listener finds that the worker has gone
            self._connection.send((job.number, job.task))

    def _insist(self, job: Job) -> None:
        with self._lock:
            if 0 < self._begun < job.number:
                self.stop()
                self._send(self._newest)

    def _listen(self, connection: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, kind, value = connection.recv()
                with self._lock:
                    if connection is self._connection:
                        self._record(number, kind, value)
        with self._lock:
            if connection is self._connection:
                self.stop()
                lost = InputError(
                    "The analysis was ended from outside, perhaps for lack of memory."
                )
                self._record(self._newest.number, "refused", lost)

    def _record(self, number: int, kind: str, value: Any) -> None:
        self._begun = number if kind in ("started", "progress") else 0
        job = self._newest
        if number != job.number or job.status != "working" or kind == "started":
            return
        if kind == "progress":
            job.progress = value
        else:
            job.product, job.refusal = (value, None) if kind == "done" else (None, value)
            job.status = kind

    def stop(self) -> None:
        """Ends the worker, and any processes of its own."""
        with self._lock:
            self._connection, self._begun = None, 0
            with suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()
            self._process.join()
