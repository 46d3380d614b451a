"""The server's parts: the guard, the routes, the page's files, and errors as JSON."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.project.team import Links
from dreamlabel.serving.service import Service
from dreamlabel.web import actions, label_studio, lists
from dreamlabel.web.bodies import as_json, complaint
from dreamlabel.web.guard import Guard

STATIC = Path(__file__).parent / "static"


def create_app(service: Service) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, links=Links(service.folder))
    app.include_router(actions.routes(service), prefix="/api")
    app.include_router(lists.routes(service), prefix="/api")
    app.include_router(label_studio.routes(service), prefix="/label-studio")

    @app.exception_handler(DreamlabelError)
    async def bad_input(_: Request, error: DreamlabelError) -> Response:
        return as_json({"error": str(error)}, 400)

    @app.exception_handler(StorageError)
    async def not_now(_: Request, error: StorageError) -> Response:
        return as_json({"error": str(error)}, 503)

    @app.exception_handler(RequestValidationError)
    async def bad_query(_: Request, error: RequestValidationError) -> Response:
        return as_json({"error": complaint(error.errors())}, 400)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return as_json({"error": error.detail}, error.status_code)

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return as_json({"error": f"the server failed: {error}. Its terminal has the details."}, 500)

    # The Windows registry may call scripts plain text, which browsers refuse to load as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app
