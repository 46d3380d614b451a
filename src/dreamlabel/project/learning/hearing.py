"""The store's guesses, as the engine and its model hear them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from dreamlabel.core.items import Answer, Item, Passage
from dreamlabel.loop.engine import Engine
from dreamlabel.models.model import Model
from dreamlabel.store.store import Store


def tell_guesses(store: Store, engine: Engine, rows: Mapping[int, int]) -> None:
    """`rows` has the text of each index that is new in the engine."""
    found: dict[str, dict[int, Answer]] = defaultdict(dict)
    for index, row in rows.items():
        for source, guess in _usable(store, engine, row, engine.pool.passages[index]).items():
            found[source][index] = guess
    for source, guesses in found.items():
        engine.pool.guesses.tell(source, guesses)
    engine.pool.follow_guesses()


class Hearing:
    """A model of the project's own texts. Before it predicts some, it must `look_up` their guesses."""

    def __init__(self, store: Store, engine: Engine) -> None:
        self._store, self._engine, guesses = store, engine, engine.pool.guesses
        self._known: dict[str, dict[Passage, Answer]] = {
            source: {} for source in guesses.sources if source not in guesses.travelling
        }
        self.model: Model = engine.model_hearing({source: own.get for source, own in self._known.items()})

    def look_up(self, items: Iterable[Item]) -> None:
        store = self._store
        for own in self._known.values():
            own.clear()
        for item in items if self._known else ():
            original = store.items.named(item.id).original
            for passage in store.task.passages(item):
                for source, guess in _usable(store, self._engine, original, passage).items():
                    self._known.get(source, {})[passage] = guess


def _usable(store: Store, engine: Engine, row: int, passage: Passage) -> dict[str, Answer]:
    """A label may have gone with an import, which the history of labels does not show."""
    known, guesses = set(engine.labels.names), store.guesses.on(row, passage)
    return {source: own for source, own in guesses.items() if store.task.labels_in(own.value) <= known}
