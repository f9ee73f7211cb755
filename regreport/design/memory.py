"""Refuses at once a model that would run out of memory later."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from ..core.errors import InputError

# Measured peaks, rounded up: the checks and the search for a remedy hold several fits at once.
BYTES_PER_CELL, BYTES_PER_ROW, BYTES_PER_PAIR = 100, 700, 150
FIXED = 2**30  # the libraries, and the batches of resamples
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
UNCHECKED = FIXED + 2**28  # not worth asking about


def bytes_needed(rows: int, width: int) -> int:
    return FIXED + rows * (BYTES_PER_CELL * width + BYTES_PER_ROW) + BYTES_PER_PAIR * width**2


def refuse_beyond_memory(rows: int, width: int) -> None:
    if (needed := bytes_needed(rows, width)) > UNCHECKED and needed > (free := _free_bytes()):
        raise InputError(
            f"{rows:,} rows with {width:,} columns need about {needed / 2**30:.1f} GiB of memory, "
            f"and {free / 2**30:.1f} are free. Use fewer rows or terms, or absorb a large factor: "
            "y ~ x | GROUP."
        )


def _free_bytes() -> int:
    """What this process holds already counts, as the estimate includes it."""
    memory = psutil.virtual_memory()
    # macOS compresses and frees far more than it calls available.
    free = memory.total if psutil.MACOS else memory.available + psutil.Process().memory_info().rss
    return int(min([free, *_container_limits()]))


def _container_limits() -> Iterator[int]:
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            yield int(Path(path).read_text())
