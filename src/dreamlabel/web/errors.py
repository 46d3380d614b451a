"""Errors as JSON, from the page's server and from a model's."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.web.bodies import as_json, complaint


def add_error_replies(app: FastAPI) -> None:
    @app.exception_handler(DreamlabelError)
    async def bad_input(_: Request, error: DreamlabelError) -> Response:
        return as_json({"error": str(error)}, 503 if isinstance(error, StorageError) else 400)

    @app.exception_handler(RequestValidationError)
    async def bad_query(_: Request, error: RequestValidationError) -> Response:
        return as_json({"error": complaint(error.errors())}, 400)

    @app.exception_handler(ClientDisconnect)
    async def broken_off(*_: object) -> Response:
        return as_json({"error": "the request was broken off."}, 400)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return as_json({"error": error.detail}, error.status_code)

    @app.exception_handler(Exception)
    async def failed(*_: object) -> Response:
        return as_json({"error": "the server failed. Its terminal has the details."}, 500)
