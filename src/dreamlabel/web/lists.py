"""The routes that only show something."""

from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from dreamlabel.project import listings
from dreamlabel.project.events import read_events
from dreamlabel.project.search import LONGEST_QUERY
from dreamlabel.project.status import read_status
from dreamlabel.serving.messages import Count
from dreamlabel.serving.screen import detour_card
from dreamlabel.serving.service import Service
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.web.bodies import Offset, as_json

PAGE = 30  # entries

Filter = Annotated[str, Query(max_length=LONGEST_QUERY)]
Cursor = Annotated[str, Query(pattern=r"^([0-9]{1,15}:[0-9]{1,15})?$")]


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.get("/screen")
    def screen(request: Request) -> Response:
        with service.session(request.state.annotator) as session:
            return as_json(session.screen())

    @router.get("/answers")
    def answers(
        label: Filter = "", annotator: Filter = "", text: Filter = "", after: Cursor = ""
    ) -> Response:
        seq, _, start = after.partition(":")
        with service.connection() as store:
            found = listings.past_answers(
                store, label, annotator, text, (int(seq), int(start)) if after else None
            )
            page = list(islice(found, PAGE))
            last = ":".join(map(str, page[-1][0])) if next(found, None) else None
        return as_json({"entries": [entry for _, entry in page], "next": last})

    @router.get("/review")
    def review() -> Response:
        with service.connection() as store:
            found = list(islice(listings.likely_mistakes(store), PAGE))
            return as_json({"entries": found, "is_current": KeptAssessment(store).is_current})

    @router.get("/disputes")
    def disputes() -> Response:
        with service.connection() as store:
            return as_json({"entries": list(islice(listings.disputes(store), PAGE))})

    @router.get("/search")
    def search(request: Request, query: str, by: Literal["word", "meaning"] = "word") -> Response:
        return as_json({"entries": service.search(request.state.annotator, query, by == "meaning", PAGE)})

    @router.get("/card")
    def card(id: str, start: Offset = 0, purpose: str = "edit") -> Response:
        with service.connection() as store:
            return as_json(detour_card(store, id, start, purpose))

    @router.get("/history")
    def history(id: str) -> Response:
        with service.connection() as store:
            return as_json({"events": read_events(store, id)})

    @router.get("/count")
    def count(by: Filter) -> Response:
        return as_json({"groups": service.trainer.call(Count(by))})

    @router.get("/status")
    def status() -> Response:
        with service.connection() as store:
            return as_json(read_status(store))

    return router
