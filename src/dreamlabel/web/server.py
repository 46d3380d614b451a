"""Serving a project's page on this machine until the person stops it."""

import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from dreamlabel import Project
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.desk import Desk
from dreamlabel.web.app import create_app

HOST = "127.0.0.1"
DEFAULT_PORT = 8765


def serve(project: Project, *, port: int | None, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C or SIGTERM; call it from the main thread.

    Port None is the default port or, if that is taken, any free one; 0 is any free one.
    """
    with _until_stopped(), listen(port) as listener, Desk(project) as desk:
        port = listener.getsockname()[1]
        url = f"http://{HOST}:{port}/"
        config = uvicorn.Config(
            create_app(desk, port),
            log_level="warning",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=3,
        )
        # The socket is listening already, so an early visitor waits in its queue and is not refused.
        announce(url)
        if open_browser:
            # A terminal browser does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        uvicorn.Server(config).run([listener])


def listen(port: int | None) -> socket.socket:
    """A listening socket that only this machine can reach."""
    if port is None:
        try:
            return listen(DEFAULT_PORT)
        except DreamlabelError:
            return listen(0)
    if not 0 <= port <= 65535:
        raise DreamlabelError(f"a port is a number from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DreamlabelError(f"port {port} cannot be used: {cause}. Choose another with --port.") from None
    # Connections inherit this. Without it a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Uvicorn raises a signal again after it has shut down. As an exception, it lets the desk close."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)
