"""The routes that Label Studio calls, and our suggestions in its form."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction
from dreamlabel.core.labels import LabelSet
from dreamlabel.formats.exchange.label_studio import Config, read_config, to_result
from dreamlabel.serving.annotations import Annotations
from dreamlabel.serving.service import Service
from dreamlabel.web.bodies import as_json
from dreamlabel.web.label_studio.sent import Event, Predict, Sent, Setup
from dreamlabel.web.label_studio.webhook import learn, tell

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
                tell(f"Label Studio's call to {name} was refused: {error}")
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
            items = [task.item(config) for task in body.tasks]
        guesses = service.predictions([item.text for item in items])
        results = (_result(item, guesses.get(item.text), config, annotations) for item in items)
        return {"results": [result | {"model_version": version} for result in results]}

    def webhook(annotator: str, event: Event) -> dict[str, Any]:
        service.jobs.give_way()
        learn(service, annotator, event)
        return {"status": "ok"}

    post("setup", Setup, setup)
    post("predict", Predict, predict)
    post("webhook", Event, webhook)
    return router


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
