"""The routes. Each one calls the desk and returns the screen to show next."""

import json
import mimetypes
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.desk import Desk, Screen
from dreamlabel.web.bodies import Action, Body, NewLabel, Reply, Skip
from dreamlabel.web.guard import OwnPageOnly

STATIC = Path(__file__).parent / "static"

B = TypeVar("B", bound=Body)


def create_app(desk: Desk, port: int) -> FastAPI:
    """The page and its API, for a server that listens on 127.0.0.1:`port`."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(OwnPageOnly, port=port)
    served = desk.screen().project

    def post(name: str, shape: type[B], act: Callable[[B], Screen]) -> None:
        @app.post(f"/api/{name}")
        async def route(request: Request) -> Response:
            body = await shape.read(request)
            # A tab can outlive its server, and the next project on the port has an item "1" too.
            if body.project not in (None, served):
                raise HTTPException(409, f"the server now shows the project {served!r}. Reload the page.")
            return _json(asdict(await run_in_threadpool(act, body)))

    @app.get("/api/screen")
    def screen() -> Response:
        return _json(asdict(desk.screen()))

    def answer(body: Reply) -> Screen:
        return desk.answer(
            body.id, body.value, ranges=body.ranges, seconds=body.seconds, request=body.request
        )

    post("answer", Reply, answer)
    post("skip", Skip, lambda body: desk.skip(body.id, ranges=body.ranges, request=body.request))
    post("undo", Action, lambda body: desk.undo(request=body.request))
    post("add-label", NewLabel, lambda body: desk.add_label(body.name))
    post("ask-skipped", Body, lambda _: desk.ask_skipped())

    @app.exception_handler(DreamlabelError)
    async def bad_input(_: Request, error: DreamlabelError) -> Response:
        return _json({"error": str(error)}, 400)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return _json({"error": error.detail}, error.status_code)

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return _json({"error": f"the server failed: {error}. Its terminal has the details."}, 500)

    # The Windows registry may call scripts plain text, which browsers refuse to load as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _json(content: object, status: int = 200) -> Response:
    # Escaped to ASCII, since a folder's name need not be valid Unicode.
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")
