"""Threads and progress, arranged so that results never depend on cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")
Listener = Callable[[str, int, int], None]

MOST_THREADS = 8
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


class _SharedLimit:
    """Holds the limit from the first caller's arrival until the last has left.

    Only the thread that set a limit can lift it, so one thread of its own does both.
    """

    def __init__(self) -> None:
        self.lock, self.users, self.held = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                keeper, limit = self.held.enter_context(ThreadPoolExecutor(1)), ExitStack()
                keeper.submit(lambda: limit.enter_context(_libraries().limit(limits=1))).result()
                self.held.callback(keeper.submit, limit.close)
            self.users += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.held.close()


_SHARED_LIMIT = _SharedLimit()


@contextmanager
def serial_algebra() -> Iterator[None]:
    """Threaded BLAS sums in an order that depends on the cores; our own threads do not."""
    with _SHARED_LIMIT, _libraries().limit(limits=1):  # some libraries count by thread
        yield


def core_count() -> int:
    affinity: Any = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def slices(count: int, size: int) -> list[slice]:
    size = max(size, 1)  # a budget may be smaller than one item
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def reported(label: str, results: Iterator[Result], total: int) -> Iterator[Result]:
    """Pass results through, telling the listener how far the step has come."""
    tell = listener.get()
    for done, result in enumerate(results, 1):
        if tell and label:
            tell(label, done, total)
        yield result


def in_threads(
    label: str, function: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[Result]:
    """Results in the order of the tasks. A step with an empty label shows no progress."""
    if len(tasks) < 2:
        yield from map(function, tasks)
        return
    pool = ThreadPoolExecutor(min(core_count(), MOST_THREADS))
    try:
        yield from reported(label, pool.map(function, tasks), len(tasks))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
