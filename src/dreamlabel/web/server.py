"""Serving a project's page, or a folder's start page, until the person stops it."""

import errno
import os
import re
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from dreamlabel import Project
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.project.team import Team, new_secret
from dreamlabel.serving.service import served
from dreamlabel.serving.shelf import Shelf
from dreamlabel.store.origins import OWNER
from dreamlabel.web.app import ShelfApp, create_app
from dreamlabel.web.guard import link

HOST = "127.0.0.1"
DEFAULT_PORT = 8765


def serve(
    what: Project | Shelf,
    *,
    port: int | None,
    open_browser: bool,
    announce: Callable[[dict[str, str]], None],
    host: str = HOST,
    address: str | None = None,
) -> None:
    """Serve until Ctrl-C or SIGTERM; call it from the main thread.

    Port None is the default port or, if that is taken, any free one; 0 is any free one. `address` is where
    others reach the server, such as a proxy's. `announce` is told each annotator's link, the owner's first.
    A shelf has one link, that of its start page, which lasts as long as the server.
    """
    if address is not None and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", address):
        raise DreamlabelError(f"an address is like https://labels.example.org, not {shorten(address)}.")
    with until_stopped(), _site(what) as (app, secrets), listen(port, host) as listener:
        bound, port = ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        name = socket.gethostname() if bound.is_unspecified else str(bound) if bound.is_loopback else host
        own = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        links = {who: link(address or own, secret) for who, secret in secrets.items()}
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=3
        )
        # The socket is listening already, so an early visitor waits in its queue and is not refused.
        announce(links)
        if open_browser:
            # A terminal browser does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(links[OWNER],), daemon=True).start()
        uvicorn.Server(config).run([listener])


@contextmanager
def _site(what: Project | Shelf) -> Iterator[tuple[ASGIApp, dict[str, str]]]:
    """The app, and the secret of each link to it."""
    if isinstance(what, Shelf):
        yield ShelfApp(what, secret := new_secret()), {OWNER: secret}
    else:
        with served(what) as service:
            yield create_app(service), Team(service.store).secrets()


def listen(port: int | None, host: str = HOST) -> socket.socket:
    """A listening socket, which by default only this machine can reach."""
    if port is None:
        try:
            return listen(DEFAULT_PORT, host)
        except DreamlabelError:
            return listen(0, host)
    if not 0 <= port <= 65535:
        raise DreamlabelError(f"a port is a number from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        if number in (errno.EADDRINUSE, errno.EACCES):
            cause = os.strerror(number)
            raise DreamlabelError(
                f"port {port} cannot be used: {cause}. Choose another with --port."
            ) from None
        raise DreamlabelError(
            f"{shorten(host)} is no address of this machine. For all of them, give --host 0.0.0.0."
        ) from None
    # Connections inherit this. Without it a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def until_stopped() -> Iterator[None]:
    """Uvicorn raises a signal again after it has shut down. As an exception, it lets the session close."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)
