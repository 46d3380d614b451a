"""Who may come in: only someone with a secret link, since other accounts share this machine's loopback."""

import re

from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.team import Links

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

    No other site knows a link, so there is no need to check Host or Origin.
    """

    def __init__(self, app: ASGIApp, links: Links) -> None:
        self._app, self._links = app, links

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
        if (found := _LINK.fullmatch(scope["path"])) is None:
            raise DreamlabelError(
                "this server needs your own link. `dreamlabel label` prints the owner's, then the team's."
            )
        if (annotator := self._links.holder(found[1])) is None:
            raise DreamlabelError("this link is not valid, or no longer. Ask the project's owner for one.")
        return annotator, found[2]
