"""The routes that only show something."""

from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from dreamlabel.project import entries
from dreamlabel.project.events import read_events
from dreamlabel.project.kept_assessment import KeptAssessment
from dreamlabel.project.office import Office
from dreamlabel.project.screen import detour_card
from dreamlabel.project.search import LONGEST_QUERY
from dreamlabel.project.status import read_status
from dreamlabel.web.bodies import Offset, as_json

PAGE = 30  # entries

Filter = Annotated[str, Query(max_length=LONGEST_QUERY)]
Cursor = Annotated[str, Query(pattern=r"^([0-9]{1,15}:[0-9]{1,15})?$")]


def routes(office: Office) -> APIRouter:
    router = APIRouter()

    @router.get("/screen")
    def screen(request: Request) -> Response:
        with office.desk(request.state.annotator) as desk:
            return as_json(desk.screen())

    @router.get("/answers")
    def answers(
        label: Filter = "", annotator: Filter = "", text: Filter = "", after: Cursor = ""
    ) -> Response:
        seq, _, start = after.partition(":")
        with office.connection() as store:
            found = entries.past_answers(
                store, label, annotator, text, (int(seq), int(start)) if after else None
            )
            page = list(islice(found, PAGE))
            last = ":".join(map(str, page[-1][0])) if next(found, None) else None
        return as_json({"entries": [entry for _, entry in page], "next": last})

    @router.get("/review")
    def review() -> Response:
        with office.connection() as store:
            found = list(islice(entries.likely_mistakes(store), PAGE))
            return as_json({"entries": found, "is_current": KeptAssessment(store).is_current})

    @router.get("/disputes")
    def disputes() -> Response:
        with office.connection() as store:
            return as_json({"entries": list(islice(entries.disputes(store), PAGE))})

    @router.get("/search")
    def search(request: Request, query: str, by: Literal["word", "meaning"] = "word") -> Response:
        return as_json({"entries": office.search(request.state.annotator, query, by == "meaning", PAGE)})

    @router.get("/card")
    def card(id: str, start: Offset = 0, purpose: str = "edit") -> Response:
        with office.connection() as store:
            return as_json(detour_card(store, id, start, purpose))

    @router.get("/history")
    def history(id: str) -> Response:
        with office.connection() as store:
            return as_json({"events": read_events(store, id)})

    @router.get("/status")
    def status() -> Response:
        with office.connection() as store:
            return as_json(read_status(store))

    return router
