"""A project's own copy of the earlier model that its student starts from."""

from dataclasses import replace

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.labels import LabelSet
from dreamlabel.models.folder import model_from_bytes, model_to_bytes
from dreamlabel.models.parts import ModelParts
from dreamlabel.store.store import Store


def keep_model(store: Store, parts: ModelParts, source: str) -> None:
    with store.transaction():
        store.settings.keep_weights("model", model_to_bytes(parts))
        store.settings.model = {"source": source, "labels": list(parts.labels)}
        store.settings.revision = parts.revision


def kept_model(store: Store) -> ModelParts | None:
    if store.settings.model is None:
        return None
    try:
        parts = model_from_bytes(store.settings.weights("model") or b"")
    except DreamlabelError as error:
        raise DreamlabelError(
            "the project's copy of the model that it started from cannot be read. The answers are safe: "
            "write them out with `dreamlabel export --all`, and make a new project from that file."
        ) from error
    labels = store.label_changes.renamed(parts.labels)
    if store.label_changes.version and not any(map(LabelSet(labels).find, store.settings.labels)):
        return None  # every label that it knew has been removed or merged away
    return replace(parts, labels=tuple(labels))
