"""Who may come in: someone with a secret link, or the page itself on this machine."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.team import Links
from dreamlabel.store.origins import OWNER

_LINK = re.compile(r"/for/([^/]*)(/.*)?", re.DOTALL)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def link(address: str, secret: str) -> str:
    return f"{address.rstrip('/')}/for/{secret}/"


class Guard:
    """Middleware before every route. It tells them the annotator, as `request.state.annotator`.

    Without a link, a foreign Host betrays DNS rebinding and a foreign Origin a cross-site request. With one
    neither matters, since no other site knows the address.
    """

    def __init__(self, app: ASGIApp, port: int, links: Links, needs_link: bool) -> None:
        self._app, self._port, self._links, self._needs_link = app, port, links, needs_link
        # Browsers leave the default port out of both headers.
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}", f"[::1]{suffix}"}
        self._origins = {f"http://{host}" for host in self._hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http":
            try:
                annotator, path = self._admit(scope)
            except DreamlabelError as refusal:
                app = JSONResponse({"error": str(refusal)}, 403)
            else:
                if path is None:  # the page's own addresses are relative, so they need the last slash
                    app = RedirectResponse(f"{scope['path'].rpartition('/')[2]}/")
                scope = {**scope, "path": path, "state": {"annotator": annotator}}
        await app(scope, receive, send_with_headers)

    def _admit(self, scope: Scope) -> tuple[str, str | None]:
        """The annotator, and the path after their link."""
        if found := _LINK.fullmatch(scope["path"]):
            if (annotator := self._links.holder(found[1])) is None:
                raise DreamlabelError(
                    "this link is not valid, or no longer. Ask the project's owner for one."
                )
            return annotator, found[2]
        if self._needs_link:
            raise DreamlabelError("this server needs your own link. Ask the project's owner for it.")
        headers = Headers(scope=scope)
        is_our_host = headers.get("host", "").lower() in self._hosts
        if not is_our_host or not self._origins.issuperset(headers.getlist("origin")):
            raise DreamlabelError(
                f"this server answers only its own page, at http://127.0.0.1:{self._port}/."
            )
        return OWNER, scope["path"]
