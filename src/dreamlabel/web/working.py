"""The routes for uploads and jobs, which a project's page and the start page share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Field, create_model

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.preview import reading_options
from dreamlabel.serving.jobs import Jobs
from dreamlabel.web.bodies import Body, Offset, as_json

B = TypeVar("B", bound=Body)


class NewUpload(Body):
    count: Annotated[int, Field(ge=1)]
    name: str  # of the largest file
    size: Offset  # of that


_TYPES = {"flag": bool, "number": int, "text": str, "list": list[str]}
_OPTIONS: dict[str, Any] = {each.name: (_TYPES[each.kind], None) for each in reading_options()}
_Reading = create_model("Reading", __base__=Body, **_OPTIONS)


class FromUpload(Body):
    upload: str
    reading: dict[str, Any] = Field(default_factory=dict)

    @property
    def options(self) -> dict[str, Any]:
        return _Reading.of(self.reading).model_dump(exclude_unset=True)


def add_post(router: APIRouter, path: str, shape: type[B], act: Callable[[B], object]) -> None:
    """A route that reads a body, and replies with what `act` makes of it."""

    @router.post(path)
    async def route(request: Request) -> Response:
        return as_json(await run_in_threadpool(act, await shape.read(request)) or {})


def as_download(file: Path) -> Response:
    """The page names it."""
    return FileResponse(file, 200, {"Content-Disposition": "attachment"}, "application/octet-stream")


def routes(jobs: Jobs) -> APIRouter:
    router, uploads = APIRouter(), jobs.uploads

    add_post(router, "/uploads", NewUpload, lambda body: {"id": uploads.begin(**body.model_dump())})

    @router.put("/uploads/{id}")
    async def receive(id: str, name: str, request: Request) -> Response:
        with uploads[id].receive(name) as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        return as_json({})

    @router.post("/uploads/{id}/discard")
    def discard(id: str) -> Response:
        uploads.discard(id)
        return as_json({})

    @router.get("/jobs")
    def reports() -> Response:
        return as_json({"jobs": jobs.reports()})

    @router.get("/jobs/{id}")
    def report(id: str) -> Response:
        return as_json(jobs[id].report)

    @router.post("/jobs/{id}/cancel")
    def cancel(id: str) -> Response:
        jobs[id].cancel()
        return as_json({})

    @router.get("/jobs/{id}/file")
    def download(id: str) -> Response:
        if (file := jobs[id].file) is None:
            raise DreamlabelError("that job has no file to download.")
        return as_download(file)

    return router
