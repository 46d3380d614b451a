"""The routes that change something. Each returns the screen to show next."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from dreamlabel.project import relabelling
from dreamlabel.project.desk import Desk
from dreamlabel.project.office import Office
from dreamlabel.project.preferences import configure
from dreamlabel.project.screen import Screen
from dreamlabel.web import bodies
from dreamlabel.web.bodies import as_json

B = TypeVar("B", bound=bodies.FromPage)


def routes(office: Office) -> APIRouter:
    router, served, key = APIRouter(), office.folder.name, office.store.settings.project_key()

    def post(name: str, shape: type[B], act: Callable[[Desk, B], Screen | None]) -> None:
        def at_desk(annotator: str, body: B) -> Screen:
            with office.desk(annotator) as desk:
                return act(desk, body) or desk.screen()

        @router.post(f"/{name}")
        async def route(request: Request) -> Response:
            body = await shape.read(request)
            # A tab can outlive its server, and the next project on the port has an item "1" too.
            if body.project_key not in (None, key):
                raise HTTPException(409, f"the server now shows the project {served!r}. Reload the page.")
            return as_json(await run_in_threadpool(at_desk, request.state.annotator, body))

    post("answer", bodies.Answer, lambda desk, body: desk.answer(**body.given()))
    post("skip", bodies.Skip, lambda desk, body: desk.skip(**body.given()))
    post("undo", bodies.Action, lambda desk, body: desk.undo(**body.given()))
    post("ask-skipped", bodies.FromPage, lambda desk, _: desk.ask_skipped())
    post("audit", bodies.AuditRun, lambda desk, body: desk.run_audit(body.count))
    post("settings", bodies.Settings, lambda desk, body: configure(desk.store, body.given()))
    post("add-label", bodies.NewLabel, lambda desk, body: relabelling.add_label(desk.store, **body.given()))
    post(
        "describe-label",
        bodies.Description,
        lambda desk, body: relabelling.describe_label(desk.store, **body.given()),
    )
    post("rename-label", bodies.Rename, _by_annotator(relabelling.rename_label))
    post("merge-label", bodies.Merge, _merge)
    post("remove-label", bodies.Removal, _by_annotator(relabelling.remove_label))
    return router


def _merge(desk: Desk, body: bodies.Merge) -> None:
    relabelling.merge_labels(desk.store, desk.annotator, [body.name], body.into, body.request)


def _by_annotator(change: Callable[..., None]) -> Callable[[Desk, bodies.Action], None]:
    return lambda desk, body: change(desk.store, desk.annotator, **body.given())
