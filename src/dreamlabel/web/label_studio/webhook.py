"""Taking the annotations that Label Studio tells us of, or keeping what cannot be taken."""

import warnings
from collections import deque
from dataclasses import replace

from starlette.types import Message, Receive, Scope

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.formats import base
from dreamlabel.formats.exchange.label_studio import from_result, read_config
from dreamlabel.formats.exchange.records import records
from dreamlabel.project.untaken import WAY_OUT, Untaken
from dreamlabel.serving.annotations import Annotations
from dreamlabel.serving.service import Service
from dreamlabel.store.action import Outcome
from dreamlabel.web.bodies import LARGEST_BODY
from dreamlabel.web.label_studio.sent import (
    Annotated,
    Annotation,
    Deleted,
    Event,
    Project,
)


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


def learn(service: Service, annotator: str, event: Event) -> None:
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
            tell(f"Label Studio's annotation {body.annotation.id} is kept in {file}: {left_out} {WAY_OUT}")
        else:
            untaken.forget(key)
    elif event.action == "ANNOTATIONS_CREATED":  # sent for nothing else
        tell("Label Studio made annotations of predictions. Each is an answer only once a person updates it.")


def _take(annotations: Annotations, body: Annotated) -> str:
    """As from an export. Returns what had to be left out, if anything."""
    annotation, task, key = body.annotation, annotations.task.name, _key(body.project, body.annotation)
    if annotation.was_cancelled:
        annotations.withdraw(key)
        return ""
    config = read_config(body.project.label_config, task)
    item, reading = body.task.item(config), base.Request(task, base.DEFAULT_OPTIONS)
    if not item.text.strip():
        raise DreamlabelError("its task has no text.")
    value = from_result(annotation.result or [], task, item.text, config.from_name)
    [record] = records(item, value, "", task, reading)
    record = replace(record, mark=str(body.task.data.get(base.MARK, "")))
    if record.value is None:
        annotations.withdraw(key)
    elif annotations.take(record, key) is Outcome.LATE:
        tell(
            f"Label Studio's annotation {annotation.id}, on {shorten(item.id or item.text)}, came after a "
            "newer decision. That stands, and the annotation is kept as a differing opinion, to settle under "
            "Team."
        )
    left_out = reading.notes.close()
    return " ".join(["the rest of it was taken.", *left_out]) if left_out else ""


def tell(message: str) -> None:
    """Label Studio shows nobody our replies, and never sends an annotation again. So the owner is told."""
    warnings.warn(message, stacklevel=1)


def _key(project: Project, annotation: Annotation) -> str:
    return f"label-studio/{project.id}/{annotation.id}"
