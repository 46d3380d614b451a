"""Who may use a served model: whoever has the token or, if there is none, a program on this machine."""

from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

TOKEN_VARIABLE = "DREAMLABEL_TOKEN"
HEALTH = "/health"


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class ModelGuard:
    """Middleware before every route. A web page that the user visits is on this machine too, but kept out."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        if self._token is not None:  # no other site knows it, so there is no need to check Host or Origin
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = compare_digest(given.strip().encode(), self._token.encode())
            if path == HEALTH or (is_right and scheme.lower() == "bearer"):
                return None
            advice = "this server needs its token, in the header `Authorization: Bearer TOKEN`."
            return JSONResponse({"error": advice}, 401, {"WWW-Authenticate": "Bearer"})
        # A site can point its own name at this machine, but its requests still carry that name.
        host = headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if is_loopback(name) and headers.get("origin") in (None, f"http://{host}"):
            return None
        advice = (
            f"this server answers no other site or name than localhost, unless it has a {TOKEN_VARIABLE}."
        )
        return JSONResponse({"error": advice}, 403)
