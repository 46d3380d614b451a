"""Working for another labelling tool, which has texts and annotations of its own."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.items import Item, Prediction
from dreamlabel.formats import Record
from dreamlabel.project import actions
from dreamlabel.serving.messages import Predict
from dreamlabel.serving.trainer_client import TrainerClient
from dreamlabel.store.history import Action
from dreamlabel.store.origins import OUTSIDE
from dreamlabel.store.store import Store


class Annotations:
    def __init__(self, store: Store, annotator: str) -> None:
        self._store, self._annotator, self.task = store, annotator, store.task

    @property
    def model_version(self) -> str:
        """It changes whenever the model may have."""
        return f"dreamlabel-{self._store.history.last_seq}.{self._store.label_changes.version}"

    def predict(self, items: Sequence[Item], trainer: TrainerClient) -> list[Prediction | None]:
        """None for a blank text, and for all while there is no model."""
        texts = [item.text for item in items if item.text.strip()]
        if not texts or self._store.no_model() or not (reply := trainer.call(Predict(texts))):
            return [None] * len(items)
        (found, version), guesses = reply, dict[str, Prediction]()
        for text, guess in zip(texts, found, strict=True):
            if (value := self._store.label_changes.since_version(guess.value, version)) is not None:
                guesses[text] = replace(guess, value=value)
        return [guesses.get(item.text) for item in items]

    def take(self, record: Record, key: str) -> None:
        """An annotation becomes an answer, in place of its earlier version. A new text becomes an item."""
        store, item = self._store, record.item
        with store.transaction(), located(record.place):
            if not item.text.strip():
                raise DreamlabelError("its task has no text.")
            stored = None if item.id is None else store.items.find(item.id)
            if stored is None or stored.item.text != item.text:
                stored = store.items.with_text(item) or store.items.insert(replace(item, id=None))
            self._undo(key)
            checked = actions.check(store, stored, record.value, None)
            action = Action(stored, checked.value, checked.ranges, OUTSIDE, self._annotator)
            store.history.record(action, request=f"{key}/{uuid4().hex}")

    def withdraw(self, key: str) -> None:
        with self._store.transaction():
            self._undo(key)

    def _undo(self, key: str) -> None:
        for row in self._store.history.with_request_key(key):
            self._store.history.undo(row.seq, self._annotator)
