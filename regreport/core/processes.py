"""Runs independent jobs in series, in local processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import TypeVar

from .errors import InputError, quoted
from .options import Options
from .threads import core_count, reported

Task = TypeVar("Task")
Result = TypeVar("Result")
CONNECT_SECONDS = 10


def in_processes(
    label: str,
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    options: Options,
    is_large: bool,
) -> Iterator[Result]:
    """Results in the order of the tasks. A process takes seconds to start, so small jobs stay."""
    jobs = min(options.jobs or (core_count() if is_large else 1), len(tasks))
    if jobs <= 1 and not options.scheduler:
        yield from reported(label, map(function, tasks), len(tasks))
        return
    from joblib import Parallel, delayed

    calls = (delayed(function)(task) for task in tasks)
    if options.scheduler:
        with _dask_backend(options.scheduler):
            yield from Parallel(n_jobs=-1)(calls)
    else:
        try:
            results = Parallel(n_jobs=jobs, return_as="generator", max_nbytes=None)(calls)
            yield from reported(label, results, len(tasks))
        except BrokenExecutor:
            raise InputError(
                "A worker process was killed, perhaps for lack of memory. Try --jobs 1."
            ) from None


@contextmanager
def _dask_backend(address: str) -> Iterator[None]:
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install "regreport[dask]".') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {quoted(address)}.") from None
    with client, parallel_config(backend="dask"):
        yield
