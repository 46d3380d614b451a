"""The routes that only show something."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from dreamlabel.project import guidelines, listings, search
from dreamlabel.project.events import read_events
from dreamlabel.project.listings import ListedPassage, PastAnswers, count_texts
from dreamlabel.project.query import LONGEST_QUERY
from dreamlabel.project.status import read_status
from dreamlabel.serving.cards import detour_card
from dreamlabel.serving.messages import Count
from dreamlabel.serving.service import Service
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.web.bodies import Offset, as_json

PAGE = 30  # entries

Filter = Annotated[str, Query(max_length=LONGEST_QUERY)]
Length = Annotated[int, Query(ge=1, lt=2**31)]
Noted = Literal["", "noted", "flagged"]


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.get("/screen")
    def screen(request: Request) -> Response:
        with service.session(request.state.annotator) as session:
            return as_json(session.screen())

    @router.get("/answers")
    def answers(
        label: Filter = "", annotator: Filter = "", text: Filter = "", note: Noted = "", count: Length = PAGE
    ) -> Response:
        with service.connection() as store:
            found = PastAnswers(store, label, annotator, text)
            return _first(count, found.noted(note == "flagged") if note else found)

    @router.get("/review")
    def review(text: Filter = "", count: Length = PAGE) -> Response:
        with service.connection() as store:
            is_current = KeptAssessment(store).is_current
            return _first(count, listings.likely_mistakes(store, text), is_current=is_current)

    @router.get("/disputes")
    def disputes(text: Filter = "", count: Length = PAGE) -> Response:
        with service.connection() as store:
            return _first(count, listings.disputes(store, text))

    @router.get("/search")
    def find(
        request: Request, text: str, by: Literal["word", "meaning"] = "word", count: Length = PAGE
    ) -> Response:
        return _first(count, service.search(request.state.annotator, text, by == "meaning", count + 1))

    @router.get("/total")
    def total(
        request: Request,
        of: Literal["answers", "review", "disputes", "search"],
        label: Filter = "",
        annotator: Filter = "",
        text: Filter = "",
        note: Noted = "",
    ) -> Response:
        """The texts in a list. It comes apart, so that the first rows need not wait for the last."""
        with service.connection() as store:
            past = PastAnswers(store, label, annotator, text)
            counts = {
                "answers": lambda: count_texts(past.noted(note == "flagged")) if note else past.count_texts(),
                "review": lambda: count_texts(listings.likely_mistakes(store, text)),
                "disputes": lambda: count_texts(listings.disputes(store, text)),
                "search": lambda: search.count_by_word(store, text, service.held(request.state.annotator)),
            }
            return as_json({"texts": counts[of]()})

    @router.get("/note")
    def note(id: str) -> Response:
        with service.connection() as store:
            return as_json(store.notes.on(store.items.named(id).original))

    @router.get("/guidelines")
    def read_guidelines() -> Response:
        with service.connection() as store:
            return as_json({"text": guidelines.read(store)})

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


def _first(count: int, entries: Iterable[ListedPassage], **facts: Any) -> Response:
    found = list(islice(entries, count + 1))
    return as_json({"entries": found[:count], "has_more": len(found) > count, **facts})
