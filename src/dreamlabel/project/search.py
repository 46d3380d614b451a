"""Finding unanswered texts by their words or their meaning, as when a label has too few examples."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item
from dreamlabel.project.listings import ListedPassage, listed
from dreamlabel.project.query import LONGEST_QUERY, Query
from dreamlabel.store.items import Place
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.project.learning.working_set import WorkingSet

_QUERY_WORDS = 16


def check_query(query: object) -> str:
    if not isinstance(query, str) or not query.strip() or len(query) > LONGEST_QUERY:
        raise DreamlabelError(f"a search takes 1 to {LONGEST_QUERY:,} characters, not {shorten(query)}.")
    return query.strip()


def by_word(store: Store, text: str) -> Iterator[Place]:
    """The passages with no answer, skipped ones too, in the order of the files."""
    query = Query(store, text)
    for original, _ in _texts(store, query):
        yield from _places(store, original, query)


def count_by_word(store: Store, text: str, held: Collection[Place] = ()) -> int:
    """The texts that a search lists, leaving out the `held` passages. Few need splitting for that."""
    query, held_texts = Query(store, text), {original for original, _ in held}
    is_one_piece = len(query.words) == 1 or not store.task.by_word
    return bool(query.named) + sum(
        (is_one_piece and not is_begun and original not in held_texts)
        or any(place not in held for place in _places(store, original, query))
        for original, is_begun in _texts(store, query)
    )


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


def open_entries(store: Store, places: Iterable[Place], text: str) -> Iterator[ListedPassage]:
    """First the item that has the query as its id, answered or not. Then the places that have no answer."""
    query = Query(store, text)
    if named := query.named:
        yield from (listed(store, named, passage, query) for passage in store.history.passages(named.item))
    for original, start in places:
        stored = store.items.first(original)
        entry = listed(store, stored, store.history.passage_at(stored.item, start), query)
        if entry.value is None and not query.names(original) and store.items.rows_of(original, 1):
            yield entry


def _texts(store: Store, query: Query) -> Iterator[tuple[int, bool]]:
    for original, text, is_begun in store.reports.unfinished_texts():
        if not query.names(original) and query.fits(original, text):
            yield original, is_begun


def _places(store: Store, original: int, query: Query) -> Iterator[Place]:
    state = store.history.state(original)
    for passage in store.history.passages(store.items.at(original).item):
        if not state.has_answered(passage) and query.fits(original, passage.text):
            yield original, passage.start
