"""Keeps other web sites, open in the same browser, away from the texts and the answers."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class OwnPageOnly:
    """Middleware. A foreign Host betrays DNS rebinding, and a foreign Origin a cross-site request."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._port = port
        # Browsers leave the default port out of both headers.
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}
        self._origins = {f"http://{host}" for host in self._hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and not self._is_ours(Headers(scope=scope)):
            refusal = f"this server answers only its own page, at http://127.0.0.1:{self._port}/."
            app = JSONResponse({"error": refusal}, 403)
        await app(scope, receive, send_with_headers)

    def _is_ours(self, headers: Headers) -> bool:
        is_our_host = headers.get("host", "").lower() in self._hosts
        return is_our_host and self._origins.issuperset(headers.getlist("origin"))
