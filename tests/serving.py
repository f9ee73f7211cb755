"""Runs the page's server for a test."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*arguments, temporary=None):
    """Gives the address that it printed, and its process."""
    command = [sys.executable, "-m", "regreport", "app", "--no-browser", *map(str, arguments)]
    environment = os.environ | ({"TMPDIR": str(temporary)} if temporary else {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE if temporary else None}
    with subprocess.Popen(command, text=True, env=environment, **pipes) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.terminate()
