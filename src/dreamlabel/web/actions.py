"""The card's routes. Each that changes something returns the screen to show next."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from dreamlabel.project import relabelling
from dreamlabel.serving.cards import context_of
from dreamlabel.serving.screen import Screen
from dreamlabel.serving.service import Service
from dreamlabel.serving.session import Session
from dreamlabel.web import bodies, notes
from dreamlabel.web.bodies import Offset, as_json

B = TypeVar("B", bound=bodies.FromPage)


def routes(service: Service) -> APIRouter:
    router, served, key = APIRouter(), service.folder.name, service.store.settings.project_key()

    def post(name: str, shape: type[B], act: Callable[[Session, B], Screen | None]) -> None:
        def at_session(annotator: str, body: B) -> Screen:
            with service.session(annotator) as session:
                return act(session, body) or session.screen()

        @router.post(f"/{name}")
        async def route(request: Request) -> Response:
            body = await shape.read(request)
            # A tab can outlive its server, and the next project on the port has an item "1" too.
            if body.project_key not in (None, key):
                raise HTTPException(409, f"the server now shows the project {served!r}. Reload the page.")
            return as_json(await run_in_threadpool(at_session, request.state.annotator, body))

    @router.get("/context")
    def context(id: str, start: Offset, reach: Offset) -> Response:
        with service.connection() as store:
            return as_json(context_of(store, id, start, reach))

    post("answer", bodies.Answer, lambda session, body: session.answer(**body.given()))
    post("skip", bodies.Skip, lambda session, body: session.skip(**body.given()))
    post("undo", bodies.Undo, lambda session, body: session.undo(**body.given()))
    post("read", bodies.Reading, lambda session, body: session.read(**body.given()))
    post("stop-reading", bodies.FromPage, lambda session, _: session.stop_reading())
    post("note", notes.NoteChange, notes.write_note)
    post("guidelines", notes.Guidelines, notes.write_guidelines)
    post("ask-skipped", bodies.FromPage, lambda session, _: session.ask_skipped())
    post("audit", bodies.AuditRun, lambda session, body: session.run_audit(body.count))
    post("settings", bodies.Settings, lambda session, body: session.configure(body.given()))
    post(
        "add-label",
        bodies.NewLabel,
        lambda session, body: relabelling.add_label(session.store, **body.given()),
    )
    post(
        "describe-label",
        bodies.Description,
        lambda session, body: relabelling.describe_label(session.store, **body.given()),
    )
    post("rename-label", bodies.Rename, _by_annotator(relabelling.rename_label))
    post("merge-label", bodies.Merge, _merge)
    post("remove-label", bodies.Removal, _by_annotator(relabelling.remove_label))
    return router


def _merge(session: Session, body: bodies.Merge) -> None:
    relabelling.merge_labels(session.store, session.annotator, [body.name], body.into, body.request)


def _by_annotator(change: Callable[..., None]) -> Callable[[Session, bodies.Action], None]:
    return lambda session, body: change(session.store, session.annotator, **body.given())
