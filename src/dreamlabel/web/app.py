"""The server's parts: the guard, the routes and the page's files."""

import mimetypes
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.team import Links, holder_among
from dreamlabel.serving.service import Service
from dreamlabel.serving.shelf import Shelf
from dreamlabel.store.origins import OWNER
from dreamlabel.web import actions, lists, owner, start
from dreamlabel.web.errors import add_error_replies
from dreamlabel.web.guard import Guard, refusal, secret_in
from dreamlabel.web.label_studio import routes as label_studio
from dreamlabel.web.label_studio.webhook import heard_first

STATIC = Path(__file__).parent / "static"


def create_app(service: Service) -> FastAPI:
    async def before_a_change(request: Request) -> None:
        if request.method == "POST":
            service.jobs.give_way()

    app = _guarded(Links(service.folder).holder)
    app.include_router(actions.routes(service), prefix="/api", dependencies=[Depends(before_a_change)])
    app.include_router(lists.routes(service), prefix="/api")
    app.include_router(label_studio.routes(service), prefix="/label-studio")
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
        receive = await heard_first(scope, receive)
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
    add_error_replies(app)
    return app


def _with_pages(app: FastAPI) -> FastAPI:
    # The Windows registry may call scripts plain text, which browsers refuse to load as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app
