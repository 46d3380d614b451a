"""Who may come in: only someone with a secret link, since other accounts share this machine's loopback."""

import re
from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from html import escape

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dreamlabel.core.errors import DreamlabelError

_LINK = re.compile(r"/for/([^/]*)(/.*)?", re.DOTALL)
# The page's own files lie behind a link, so a refusal brings its style with it.
_REFUSAL_STYLE = (
    ":root{color-scheme:light dark;font:100%/1.45 system-ui,sans-serif;color:light-dark(#24252d,#e4e3e0);"
    "background:light-dark(#f4f3ef,#16171c)}main{max-width:30rem;margin:20vh auto 0;padding:1rem}"
    "h1{font-size:1.4rem}p{overflow-wrap:anywhere}"
)
_REFUSAL_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1"><title>dreamlabel</title>'
    "<style>{style}</style><main><h1>This link does not work</h1><p>{why}</p></main></html>"
)
_STYLE_HASH = b64encode(sha256(_REFUSAL_STYLE.encode()).digest()).decode()
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' 'sha256-{_STYLE_HASH}'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def link(address: str, secret: str) -> str:
    return f"{address.rstrip('/')}/for/{secret}/"


def secret_in(scope: Scope) -> str:
    return found[1] if (found := _LINK.fullmatch(scope["path"])) else ""


def refusal(scope: Scope, why: str, status: int) -> Response:
    """A page for a person who has followed a link, and JSON for a program."""
    if "text/html" not in Headers(scope=scope).get("accept", ""):
        return JSONResponse({"error": why}, status, _RESPONSE_HEADERS)
    page = _REFUSAL_PAGE.format(style=_REFUSAL_STYLE, why=escape(why[0].upper() + why[1:]))
    return HTMLResponse(page.encode(errors="replace"), status, _RESPONSE_HEADERS)


class Guard:
    """Middleware before every route. It tells them whose link it is, as `request.state.annotator`.

    No other site knows a link, so there is no need to check Host or Origin.
    """

    def __init__(self, app: ASGIApp, holder: Callable[[str], str | None]) -> None:
        self._app, self._holder = app, holder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http":
            try:
                annotator, path = self._admit(scope)
            except DreamlabelError as error:
                app = refusal(scope, str(error), 403)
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
        if (annotator := self._holder(found[1])) is None:
            raise DreamlabelError(
                "this link is not valid, or no longer. Saved answers are safe. Ask the project's owner for "
                "a link or, if that is you, use the one that `dreamlabel label` printed."
            )
        return annotator, found[2]
