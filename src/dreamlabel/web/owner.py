"""The routes that make, delete or download something. Only the project's owner may use them."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from dreamlabel.formats.registry import output_formats
from dreamlabel.loop.tuning.limits import DEFAULT_MINUTES
from dreamlabel.project.guesses import read_sources, remove_source
from dreamlabel.project.team import Team
from dreamlabel.project.undoing import past_imports
from dreamlabel.serving import plans
from dreamlabel.serving.page_model import last_trained, trained_model
from dreamlabel.serving.service import Service
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store
from dreamlabel.web import working
from dreamlabel.web.bodies import Body, as_json
from dreamlabel.web.working import FromUpload, add_post, as_download

LONGEST_TRIAL = 20_000  # characters. The trainer ranks no questions while it reads them


class Addition(FromUpload):
    holds: Literal["texts", "guesses", "patterns"]


class Export(Body):
    format: str
    which: plans.Which = "answered"


class Training(Body):
    tune: bool = True
    minutes: float = DEFAULT_MINUTES


class Trial(Body):
    text: Annotated[str, Field(max_length=LONGEST_TRIAL)]


class Named(Body):
    name: str


async def _only_the_owner(request: Request) -> None:
    if request.state.annotator != OWNER:
        raise HTTPException(403, "only the project's owner may do that.")


def routes(service: Service) -> APIRouter:
    router, folder, jobs = APIRouter(dependencies=[Depends(_only_the_owner)]), service.folder, service.jobs
    router.include_router(working.routes(jobs))

    def preview(body: FromUpload) -> object:
        return jobs.start(plans.PreviewAddition(folder, jobs.uploads[body.upload].sources()[0], body.options))

    def add(body: Addition) -> object:
        given = folder, jobs.uploads[body.upload].sources(), body.options
        if body.holds == "texts":
            return jobs.start(plans.AddTexts(*given), uses_up=body.upload)
        return jobs.start(plans.AddGuesses(*given, body.holds == "patterns"), uses_up=body.upload)

    add_post(router, "/preview", FromUpload, preview)
    add_post(router, "/import", Addition, add)
    add_post(router, "/export", Export, lambda body: jobs.start(plans.Export(folder, **body.model_dump())))
    add_post(router, "/train", Training, lambda body: jobs.start(plans.Train(folder, **body.model_dump())))
    add_post(router, "/package", Body, lambda _: jobs.start(plans.Package(trained_model(folder))))
    add_post(router, "/predict", Trial, lambda body: service.predict(body.text))

    def change(path: str, act: Callable[[Store, str], object]) -> None:
        def with_store(body: Named) -> object:
            jobs.give_way()
            with service.connection() as store:
                return act(store, body.name)

        add_post(router, path, Named, with_store)

    change("/add-colleague", lambda store, name: Team(store).add(name))
    change("/remove-colleague", lambda store, name: Team(store).remove(name))
    change("/renew-link", lambda store, name: {"secret": Team(store).renew(name)})
    change("/remove-source", remove_source)

    @router.get("/links")
    def links() -> Response:
        with service.connection() as store:
            return as_json({"colleagues": list(Team(store).colleagues().items())})

    @router.get("/inputs")
    def inputs() -> Response:
        with service.connection() as store:
            return as_json({"imports": past_imports(store), "sources": read_sources(store, {})})

    @router.get("/outputs")
    def outputs() -> Response:
        with service.connection() as store:
            formats, seq = output_formats(store.task.name), store.history.last_seq
        return as_json({"formats": formats, "trained": last_trained(folder), "seq": seq})

    @router.get("/model")
    def model() -> Response:
        return as_download(trained_model(folder))

    return router
