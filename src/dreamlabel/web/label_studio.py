"""Label Studio's ML-backend protocol: it asks for suggestions, and tells us its annotations."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Answer, Item, Prediction
from dreamlabel.core.labels import LabelSet
from dreamlabel.formats import Record
from dreamlabel.formats.base import MARK
from dreamlabel.formats.exchange.label_studio import Config, from_result, read_config, to_result
from dreamlabel.formats.tables.values import plain
from dreamlabel.serving.annotations import Annotations
from dreamlabel.serving.service import Service
from dreamlabel.store.action import Outcome
from dreamlabel.web.bodies import Body, as_json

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

    def post(name: str, shape: type[S], act: Callable[[Annotations, S], dict[str, Any]]) -> None:
        def with_store(annotator: str, body: S) -> dict[str, Any]:
            with service.connection() as store:
                return act(Annotations(store, annotator), body)

        @router.post(f"/{name}")
        async def route(request: Request) -> Response:
            body = await shape.read(request)
            return as_json(await run_in_threadpool(with_store, request.state.annotator, body))

    @router.get("")
    @router.get("/")
    @router.get("/health")
    def health() -> Response:
        return as_json({"status": "UP"})

    def setup(annotations: Annotations, body: Setup) -> dict[str, Any]:
        read_config(body.config, annotations.task.name)
        return {"model_version": annotations.model_version}

    def predict(annotations: Annotations, body: Predict) -> dict[str, Any]:
        config, version = read_config(body.label_config, annotations.task.name), annotations.model_version
        items = [_item(task, config) for task in body.tasks]
        guesses = annotations.predict(items, service.trainer)
        results = (_result(*pair, config, annotations) for pair in zip(items, guesses, strict=True))
        return {"results": [result | {"model_version": version} for result in results]}

    post("setup", Setup, setup)
    post("predict", Predict, predict)
    post("webhook", Event, _learn)
    return router


def _learn(annotations: Annotations, event: Event) -> dict[str, Any]:
    """The model follows every answer, so a request to train needs no action."""
    if event.action == "ANNOTATIONS_DELETED":
        deleted = Deleted.of(event.model_dump())
        for annotation in deleted.annotations:
            annotations.withdraw(_key(deleted.project, annotation))
    elif event.action in ("ANNOTATION_CREATED", "ANNOTATION_UPDATED"):
        _take(annotations, Annotated.of(event.model_dump()))
    elif event.action == "ANNOTATIONS_CREATED" and isinstance(event.task, list):
        tasks = {str(task.get("id")): task for task in event.task if isinstance(task, dict)}
        for annotation in event.annotation if isinstance(event.annotation, list) else ():
            task = tasks.get(str(annotation.get("task"))) if isinstance(annotation, dict) else None
            _take(
                annotations,
                Annotated.of(
                    event.model_dump(include={"project"}) | {"task": task, "annotation": annotation}
                ),
            )
    return {"status": "ok"}


def _take(annotations: Annotations, body: Annotated) -> None:
    config, annotation = read_config(body.project.label_config, annotations.task.name), body.annotation
    with located(place := f"annotation {annotation.id}"):
        item, value = _item(body.task, config), None
        if not annotation.was_cancelled:
            value = from_result(annotation.result or [], annotations.task.name, item.text, config.from_name)
    if value is None:
        annotations.withdraw(_key(body.project, annotation))
    else:
        record = Record(item, value, None, place, mark=str(body.task.data.get(MARK, "")))
        if annotations.take(record, _key(body.project, annotation)) is Outcome.LATE:
            # Label Studio shows no reply to its annotator, so the owner is told.
            warnings.warn(
                f"Label Studio's {place}, on {shorten(item.id or item.text)}, came after a newer decision. "
                "That stands, and the annotation is kept as a differing opinion, to settle under Team.",
                stacklevel=1,
            )


def _key(project: Project, annotation: Annotation) -> str:
    return f"label-studio/{project.id}/{annotation.id}"


def _item(task: Task, config: Config) -> Item:
    if not isinstance(text := task.data.get(config.data_key), str):
        raise DreamlabelError(f"a task's data has no text under {shorten(config.data_key)}.")
    return Item(plain(text), None if (own := task.data.get("item_id")) is None else str(own))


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
