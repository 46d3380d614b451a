"""The routes of the start page, which lists a folder's projects and makes new ones."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field

from dreamlabel.project.samples import SAMPLES, sample_for
from dreamlabel.serving import plans
from dreamlabel.serving.shelf import Shelf
from dreamlabel.web import working
from dreamlabel.web.bodies import Body, as_json
from dreamlabel.web.working import FromUpload, add_post


class Preview(FromUpload):
    task: str | None = None
    labels: tuple[str, ...] = ()


class NewProject(FromUpload):
    name: str
    task: str
    labels: tuple[str, ...] = ()
    encoder: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)


class Sample(Body):
    task: str


class Opening(Body):
    name: str


def routes(shelf: Shelf) -> APIRouter:
    router, jobs = APIRouter(), shelf.jobs
    router.include_router(working.routes(jobs))

    @router.get("/projects")
    def projects() -> Response:
        samples = [{"task": each.task, "about": each.about, "project": each.project} for each in SAMPLES]
        return as_json({"folder": str(shelf.folder), "projects": shelf.projects(), "samples": samples})

    def preview(body: Preview) -> object:
        first = jobs.uploads[body.upload].sources()[0]
        return jobs.start(plans.Preview(first, body.options, body.task, body.labels))

    def create(body: NewProject) -> object:
        place, sources = shelf.new_place(body.name), jobs.uploads[body.upload].sources()
        encoder = body.encoder or shelf.encoder
        plan = plans.Create(place, sources, body.task, body.labels, encoder, body.options, body.settings)
        return jobs.start(plan, uses_up=body.upload)

    def create_sample(body: Sample) -> object:
        sample = sample_for(body.task)
        place = shelf.new_place(sample.project)
        return jobs.start(plans.Create(place, [sample.file], sample.task, sample.labels, shelf.encoder))

    add_post(router, "/preview", Preview, preview)
    add_post(router, "/create", NewProject, create)
    add_post(router, "/create-sample", Sample, create_sample)
    add_post(router, "/open", Opening, lambda body: {"secret": shelf.open(body.name)})
    return router
