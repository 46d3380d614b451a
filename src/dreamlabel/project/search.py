"""Finding open texts by their words or their meaning, as when a label has too few examples."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item
from dreamlabel.project.listings import ListedPassage, excerpt, folded, has_words
from dreamlabel.store.items import Place
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.project.learning.working_set import WorkingSet

LONGEST_QUERY = 1000  # characters
_QUERY_WORDS = 16


def check_query(query: object) -> str:
    if not isinstance(query, str) or not query.strip() or len(query) > LONGEST_QUERY:
        raise DreamlabelError(f"a search takes 1 to {LONGEST_QUERY:,} characters, not {shorten(query)}.")
    return query.strip()


def by_word(store: Store, query: str) -> Iterator[Place]:
    """Every text is looked at, in the order of the files."""
    first = folded(query).split()[0]
    for row, text in store.items.texts():
        if first in folded(text):
            passages = store.history.passages(store.items.at(row).item)
            yield from ((row, passage.start) for passage in passages if has_words(passage.text, query))


def by_meaning(working: "WorkingSet", query: str, count: int) -> list[Place]:
    """The open passages of the working set that are most like the query.

    For sequences, each word of the query counts its most alike word in the passage.
    """
    from dreamlabel.loop.inputs import (
        Encoded,  # loads the learning code, which a search by word does not need
    )

    if (engine := working.engine) is None:
        return []
    pool = engine.pool
    asked = pool.transformed(Encoded.of(pool.task.passages(Item(query))[:1], working.encoder))
    rows = pool.vectors.values
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)) + 1e-9
    likeness = pool.vectors.like(rows @ asked.values[:_QUERY_WORDS].T / lengths[:, None]).max().mean(axis=1)
    open_ = engine.picker.open()
    return [working.places[index] for index in open_[np.argsort(-likeness[open_], kind="stable")[:count]]]


def open_entries(store: Store, places: Iterable[Place], query: str) -> Iterator[ListedPassage]:
    for original, start in places:
        stored = store.items.first(original)
        passage = store.history.passage_at(stored.item, start)
        if store.history.state(original).leaves_open(passage):
            yield excerpt(stored, passage, around=passage.text.lower().find(query.lower().split()[0]))
