"""Starts the page, and clears up after it."""

import errno
import secrets
import signal
import socket
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from ..core.errors import InputError, quoted
from ..core.options import at_home

LOOPBACK = "127.0.0.1"


def serve(file: str | None, port: int, no_browser: bool) -> int:
    if file and not at_home(file).is_file():
        raise InputError(f"Cannot read {quoted(file, 200)}: there is no such file.")
    with (
        _listening(port) as listener,
        tempfile.TemporaryDirectory(prefix="regreport-", ignore_cleanup_errors=True) as folder,
    ):
        from .routes import application
        from .workspace import Workspace

        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        workspace = Workspace(Path(folder))
        try:
            if file:
                workspace.open(at_home(file).resolve(), is_trusted=True)
            address = f"http://{LOOPBACK}:{port}/?token={token}"
            print(f"{address}\nThe page is at this address. Ctrl-C stops it.", flush=True)
            if not no_browser:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            _run(application(workspace, token, port), listener)
        finally:
            workspace.runner.stop()
    return 0


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OverflowError:
        raise InputError("A port is a number from 1 to 65535.") from None
    except OSError as error:
        reason = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise InputError(
            f"Port {port} {reason}. Leave out --port, and a free one is chosen."
        ) from None


def _run(application: ASGIApp, listener: socket.socket) -> None:
    # The access log would hold the token.
    settings = uvicorn.Config(
        application,
        log_level="error",
        access_log=False,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(settings)
    if hangup := getattr(signal, "SIGHUP", None):  # the terminal was closed
        signal.signal(hangup, lambda *_: setattr(server, "should_exit", True))
    with suppress(KeyboardInterrupt):
        server.run([listener])
