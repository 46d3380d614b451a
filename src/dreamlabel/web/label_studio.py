"""Label Studio's ML-backend protocol: it asks for suggestions, and tells us its annotations."""

import warnings
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import Message, Receive, Scope

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Item, Prediction
from dreamlabel.core.labels import LabelSet
from dreamlabel.formats import base
from dreamlabel.formats.exchange.label_studio import Config, from_result, read_config, to_result
from dreamlabel.formats.exchange.records import OUR_ID, records
from dreamlabel.project.untaken import WAY_OUT, Untaken
from dreamlabel.serving.annotations import Annotations
from dreamlabel.serving.service import Service
from dreamlabel.store.action import Outcome
from dreamlabel.web.bodies import LARGEST_BODY, Body, as_json

MOST_TASKS = 10_000


class Sent(Body):
    """Label Studio sends much more, its access token included. That is dropped unread."""

    model_config = ConfigDict(extra="ignore")
    largest: ClassVar[int] = 50_000_000  # these hold the texts


class Task(BaseModel):
    data: dict[str, Any]


class Annotation(BaseModel):
    id: int
    result: Any = None
    was_cancelled: bool = False


class Project(BaseModel):
    id: int
    label_config: str = ""


class Setup(Sent):
    config: str = Field(alias="schema")


class Predict(Sent):
    tasks: list[Task] = Field(max_length=MOST_TASKS)
    label_config: str


class Event(Sent):
    action: str
    project: Project | None = None
    task: Any = None  # these differ from action to action
    annotation: Any = None
    annotations: Any = None


class Annotated(Sent):
    project: Project
    task: Task
    annotation: Annotation


class Deleted(Sent):
    project: Project
    annotations: list[Annotation]


S = TypeVar("S", bound=Sent)


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    def post(name: str, shape: type[S], act: Callable[[str, S], dict[str, Any]]) -> None:
        @router.post(f"/{name}")
        async def route(request: Request) -> Response:
            try:
                return as_json(
                    await run_in_threadpool(act, request.state.annotator, await shape.read(request))
                )
            except (DreamlabelError, HTTPException) as error:
                _tell(f"Label Studio's call to {name} was refused: {error}")
                raise

    @router.get("")
    @router.get("/")
    @router.get("/health")
    def health() -> Response:
        return as_json({"status": "UP"})

    def setup(annotator: str, body: Setup) -> dict[str, Any]:
        with service.connection() as store:
            read_config(body.config, store.task.name)
            return {"model_version": Annotations(store, annotator).model_version}

    def predict(annotator: str, body: Predict) -> dict[str, Any]:
        with service.connection() as store:
            annotations = Annotations(store, annotator)
            config, version = read_config(body.label_config, store.task.name), annotations.model_version
            items = [_item(task, config) for task in body.tasks]
            guesses = annotations.predict(items, service.trainer)
        results = (_result(*pair, config, annotations) for pair in zip(items, guesses, strict=True))
        return {"results": [result | {"model_version": version} for result in results]}

    def webhook(annotator: str, event: Event) -> dict[str, Any]:
        _learn(service, annotator, event)
        return {"status": "ok"}

    post("setup", Setup, setup)
    post("predict", Predict, predict)
    post("webhook", Event, webhook)
    return router


async def heard_first(scope: Scope, receive: Receive) -> Receive:
    """Read a webhook before slow work. Its sender hangs up after a second, and then its body is dropped.

    Nobody has been admitted yet, so only so much is held.
    """
    heard, size = deque[Message](), 0
    while scope.get("path", "").endswith("/label-studio/webhook") and size < LARGEST_BODY:
        heard.append(message := await receive())
        size += len(message.get("body", b""))
        if not message.get("more_body"):
            break

    async def again() -> Message:
        return heard.popleft() if heard else await receive()

    return again


def _learn(service: Service, annotator: str, event: Event) -> None:
    """The model follows every answer, so a request to train needs no action."""
    untaken = Untaken(service.folder)
    if event.action == "ANNOTATIONS_DELETED":
        deleted = Deleted.of(event.model_dump())
        with service.connection() as store:
            for key in (_key(deleted.project, annotation) for annotation in deleted.annotations):
                Annotations(store, annotator).withdraw(key)
                untaken.forget(key)
    elif event.action in ("ANNOTATION_CREATED", "ANNOTATION_UPDATED"):
        body = Annotated.of(event.model_dump())
        try:
            with service.connection() as store:
                left_out = _take(Annotations(store, annotator), body)
        except DreamlabelError as error:
            left_out = str(error)
        key, task = _key(body.project, body.annotation), body.task.model_dump()
        if left_out:
            file = untaken.keep(key, task | {"annotations": [body.annotation.model_dump()]}, left_out)
            _tell(f"Label Studio's annotation {body.annotation.id} is kept in {file}: {left_out} {WAY_OUT}")
        else:
            untaken.forget(key)
    elif event.action == "ANNOTATIONS_CREATED":  # sent for nothing else
        _tell(
            "Label Studio made annotations of predictions. Each is an answer only once a person updates it."
        )


def _take(annotations: Annotations, body: Annotated) -> str:
    """As from an export. Returns what had to be left out, if anything."""
    annotation, task, key = body.annotation, annotations.task.name, _key(body.project, body.annotation)
    if annotation.was_cancelled:
        annotations.withdraw(key)
        return ""
    config = read_config(body.project.label_config, task)
    item, reading = _item(body.task, config), base.Request(task, base.DEFAULT_OPTIONS)
    if not item.text.strip():
        raise DreamlabelError("its task has no text.")
    value = from_result(annotation.result or [], task, item.text, config.from_name)
    [record] = records(item, value, "", task, reading)
    record = replace(record, mark=str(body.task.data.get(base.MARK, "")))
    if record.value is None:
        annotations.withdraw(key)
    elif annotations.take(record, key) is Outcome.LATE:
        _tell(
            f"Label Studio's annotation {annotation.id}, on {shorten(item.id or item.text)}, came after a "
            "newer decision. That stands, and the annotation is kept as a differing opinion, to settle under "
            "Team."
        )
    left_out = reading.notes.close()
    return " ".join(["the rest of it was taken.", *left_out]) if left_out else ""


def _tell(message: str) -> None:
    """Label Studio shows nobody our replies, and never sends an annotation again. So the owner is told."""
    warnings.warn(message, stacklevel=1)


def _key(project: Project, annotation: Annotation) -> str:
    return f"label-studio/{project.id}/{annotation.id}"


def _item(task: Task, config: Config) -> Item:
    return Item(config.text_in(task.data), None if (own := task.data.get(OUR_ID)) is None else str(own))


def _result(item: Item, guess: Prediction | None, config: Config, annotations: Annotations) -> dict[str, Any]:
    """In the config's spelling, and without the labels that it lacks. The score is the confidence."""
    task, theirs = annotations.task, LabelSet(dict.fromkeys(config.labels))
    if guess is None:
        return {"result": []}
    answer = Answer(guess.value)
    for label in task.labels_in(guess.value):
        if (changed := task.relabel(answer, label, theirs.find(label))) is None:
            return {"result": []}
        answer = changed
    pairs = zip(guess.value, guess.span_confidences, strict=False)
    scores = [confidence for span, confidence in pairs if theirs.find(span[2])]
    result = to_result(answer.value, task.name, item.text, config.from_name, config.to_name, scores)
    return {"result": result, "score": guess.confidence}
