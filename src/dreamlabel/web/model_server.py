"""Serving a saved model's predictions as JSON."""

import os
import re
from asyncio import Lock
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.models.card import text_columns
from dreamlabel.models.model import Model, parts_of, stream
from dreamlabel.web.bodies import as_json
from dreamlabel.web.errors import add_error_replies
from dreamlabel.web.model_bodies import LIMITS, MOST_TEXTS, Batch, openapi
from dreamlabel.web.model_guard import HEALTH, TOKEN_VARIABLE, ModelGuard, is_loopback
from dreamlabel.web.server import listen

SHORTEST_TOKEN = 16


def token_for(host: str) -> str | None:
    """From the environment, since any account can read a command's arguments."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and not is_loopback(host):
        raise DreamlabelError(
            f"other machines could reach {shorten(host)}, so it needs a token. "
            f"Set {TOKEN_VARIABLE} to a secret of at least {SHORTEST_TOKEN} characters."
        )
    if token and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise DreamlabelError(
            f"{TOKEN_VARIABLE} must have at least {SHORTEST_TOKEN} characters, in ASCII and with no spaces."
        )
    return token or None


def serve_model(
    model: Model,
    *,
    port: int,
    host: str,
    token: str | None,
    announce: Callable[[str], None],
    precision: float | None = None,
) -> None:
    """Serve until Ctrl-C or SIGTERM. `announce` is told the address, once the model is ready."""
    model.predict(["A first text loads the encoder."])
    config = uvicorn.Config(
        model_app(model, token, precision),
        log_level="warning",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=10,
    )
    with listen(port, host) as listener:
        name, port = listener.getsockname()[:2]
        announce(f"http://{f'[{name}]' if ':' in name else name}:{port}/")
        uvicorn.Server(config).run([listener])


def model_app(model: Model, token: str | None = None, precision: float | None = None) -> FastAPI:
    """A request may name a precision of its own."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_middleware(ModelGuard, token=token)
    one_at_a_time = Lock()  # a batch takes every core already

    @app.post("/predict")
    async def predict(request: Request) -> Response:
        if int(request.headers.get("content-length", 0)) > Batch.largest:
            raise HTTPException(413, f"the body is too large. {LIMITS}")
        batch = await Batch.read(request)
        if len(batch.texts) > MOST_TEXTS:
            raise HTTPException(413, f"there are too many texts. {LIMITS}")
        async with one_at_a_time:
            return await run_in_threadpool(
                _reply, model, batch, precision if batch.precision is None else batch.precision
            )

    @app.get(HEALTH)
    async def health() -> Response:
        return as_json({"status": "ok"})

    @app.get("/")
    @app.get("/openapi.json")
    async def described() -> Response:
        return as_json(openapi(model.task, model.labels, has_token=token is not None))

    add_error_replies(app)
    return app


def _reply(model: Model, batch: Batch, precision: float | None) -> Response:
    items, columns = [], text_columns(parts_of(model).card)
    for number, text in enumerate(batch.texts, 1):
        with located(f"text {number}"):
            items.append(text.item(columns))
    said = stream(model, (item for item in items if item.text.strip()), precision=precision)
    rows = [
        text.result(number, item, next(said)[1] if item.text.strip() else None, model.task)
        for number, (text, item) in enumerate(zip(batch.texts, items, strict=True), 1)
    ]
    try:
        return as_json(
            {"predictions": rows} | ({} if precision is None else {"promise": model.promise(precision)})
        )
    except ValueError:
        raise DreamlabelError("the body holds NaN or an infinite number, which JSON cannot carry.") from None
