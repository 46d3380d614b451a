"""The server's parts: the guard, the routes, the page's files, and errors as JSON."""

import mimetypes
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.project.team import Links, holder_among
from dreamlabel.serving.service import Service
from dreamlabel.serving.shelf import Shelf
from dreamlabel.store.origins import OWNER
from dreamlabel.web import actions, label_studio, lists, owner, start
from dreamlabel.web.bodies import as_json, complaint
from dreamlabel.web.guard import Guard, refusal, secret_in

STATIC = Path(__file__).parent / "static"


def create_app(service: Service) -> FastAPI:
    async def before_a_change(request: Request) -> None:
        if request.method == "POST":
            service.jobs.give_way()

    app, peoples = _guarded(Links(service.folder).holder), [Depends(before_a_change)]
    app.include_router(actions.routes(service), prefix="/api", dependencies=peoples)
    app.include_router(lists.routes(service), prefix="/api", dependencies=peoples)
    app.include_router(label_studio.routes(service), prefix="/label-studio", dependencies=peoples)
    app.include_router(owner.routes(service), prefix="/api")
    return _with_pages(app)


class ShelfApp:
    """The start page at the link of `secret`, and each project of the shelf at its own links."""

    def __init__(self, shelf: Shelf, secret: str) -> None:
        self._shelf, self._holder = shelf, partial(holder_among, {OWNER: secret})
        self._apps: dict[str, tuple[Service, ASGIApp]] = {}
        self._start = _guarded(self._holder)
        self._start.include_router(start.routes(shelf), prefix="/api")
        self._start.add_route("/", lambda _: FileResponse(STATIC / "start.html"))
        _with_pages(self._start)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        receive = await label_studio.heard_first(scope, receive)
        async with AsyncExitStack() as visit:
            try:
                app = await self._app_for(secret_in(scope) if scope["type"] == "http" else "", visit)
            except DreamlabelError as error:
                app = refusal(scope, str(error), 503)
            await app(scope, receive, send)

    async def _app_for(self, secret: str, visit: AsyncExitStack) -> ASGIApp:
        if self._holder(secret) or (name := await run_in_threadpool(self._shelf.home_of, secret)) is None:
            return self._start
        service = await visit.enter_async_context(contextmanager_in_threadpool(self._shelf.visit(name)))
        if name not in self._apps or self._apps[name][0] is not service:
            self._apps[name] = service, await run_in_threadpool(create_app, service)
        return self._apps[name][1]


def _guarded(holder: Callable[[str], str | None]) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, holder=holder)

    @app.exception_handler(DreamlabelError)
    async def bad_input(_: Request, error: DreamlabelError) -> Response:
        return as_json({"error": str(error)}, 400)

    @app.exception_handler(StorageError)
    async def not_now(_: Request, error: StorageError) -> Response:
        return as_json({"error": str(error)}, 503)

    @app.exception_handler(RequestValidationError)
    async def bad_query(_: Request, error: RequestValidationError) -> Response:
        return as_json({"error": complaint(error.errors())}, 400)

    @app.exception_handler(ClientDisconnect)
    async def broken_off(_: Request, error: ClientDisconnect) -> Response:
        return as_json({"error": "the request was broken off."}, 400)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return as_json({"error": error.detail}, error.status_code)

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return as_json({"error": f"the server failed: {error}. Its terminal has the details."}, 500)

    return app


def _with_pages(app: FastAPI) -> FastAPI:
    # The Windows registry may call scripts plain text, which browsers refuse to load as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app
