"""Working for another labelling tool, which has texts and annotations of its own."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.items import Item, Prediction, Span
from dreamlabel.formats import Record
from dreamlabel.project import actions
from dreamlabel.project.history import Action
from dreamlabel.project.marks import OUTSIDE
from dreamlabel.project.store import Store
from dreamlabel.project.trainer_link import TrainerLink


class Outside:
    def __init__(self, store: Store, annotator: str) -> None:
        self._store, self._annotator, self.task = store, annotator, store.task

    @property
    def model_version(self) -> str:
        """It changes whenever the model may have."""
        return f"dreamlabel-{self._store.history.last_seq}.{self._store.label_changes.version}"

    def predict(self, items: Sequence[Item], trainer: TrainerLink) -> list[Prediction | None]:
        """None for a blank text, and for all while there is no model."""
        texts = [item.text for item in items if item.text.strip()]
        if not texts or self._store.no_model() or not (reply := trainer.call("predict", texts=texts)):
            return [None] * len(items)
        guesses: dict[str, Prediction] = {}
        for text, (value, confidence) in zip(texts, reply["guesses"], strict=True):
            value = [Span(*span) for span in value] if self.task.by_word else value
            if (value := self._store.label_changes.since_version(value, reply["label_changes"])) is not None:
                guesses[text] = Prediction(value, confidence)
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
        history = self._store.history
        # The character after "/" is "0", so these are the requests that begin with the key.
        for deed in list(history.deeds("request > ? AND request < ?", f"{key}/", f"{key}0")):
            history.undo(deed.seq, self._annotator)
