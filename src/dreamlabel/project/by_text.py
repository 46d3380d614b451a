"""Whether a project has what a row says, where the row has no id to go by, as in CoNLL."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property, lru_cache

from dreamlabel.core.items import Answer
from dreamlabel.core.ranges import outside
from dreamlabel.formats import Record
from dreamlabel.project.label_names import as_written
from dreamlabel.store.store import Store


class ByText:
    """White space does not count, since a format of tokens or of lines cannot keep it."""

    def __init__(self, store: Store) -> None:
        self._store, self._moved = store, store.label_changes.moved_since(0)

    def has_text(self, record: Record) -> bool:
        """Removed texts count too. Only a row with labels may be a part of one."""
        letters = _squeezed(record.item.text)
        return hash(letters) in self._texts if record.value is None else any(self._places(letters))

    def has_answer(self, record: Record) -> bool:
        """Whether its words have had these very labels, now or earlier."""
        store, text = self._store, record.item.text
        if (answer := as_written(record.value, record.ranges, record.item, store.task)) is None:
            return False
        size = len(_offsets(text))
        said = self._facts(answer, text, 0, size)
        meant = said, {(where, self._moved.get(name, name)) for where, name in said}
        for original, first in self._places(_squeezed(text)):
            ours = store.items.at(original).item.text
            start, end = _offsets(ours)[first], _offsets(ours)[first + size - 1] + 1
            for known in self._answers(original):
                is_judged = answer.ranges or not (known.ranges and outside(known.ranges, start, end, ours))
                if is_judged and self._facts(known, ours, first, size) in meant:
                    return True
        return False

    def _places(self, letters: str) -> Iterator[tuple[int, int]]:
        """Texts with these letters, and where they begin. Of a partly judged text, a row holds a part."""
        yield from ((original, 0) for original in self._texts.get(hash(letters), ()))
        for _ in range(len(self._partly_judged) if letters else 0):
            (original, text), first = self._partly_judged[0], -1
            while (first := text.find(letters, first + 1)) >= 0:
                yield original, first
            self._partly_judged.rotate(-1)  # an export is in order, so the next row's search starts here

    def _answers(self, original: int) -> Iterator[Answer]:
        history = self._store.history
        yield from filter(None, [history.state(original).answer])
        for row in history.all_on(original):
            yield Answer(row.value, row.ranges)
            then = history.replay(self._store.items.at(original).item, history.known_at(original, row.seq))
            yield from filter(None, [then.answer])

    def _facts(self, answer: Answer, text: str, first: int, size: int) -> set[tuple[object, str]]:
        """Within `size` letters from the `first`, and counted in letters from there."""
        if not self._store.task.by_word:
            return {(None, name) for _, name in self._store.task.facts(answer.value)}
        offsets, found = _offsets(text), set[tuple[object, str]]()
        for *edges, name in answer.value:
            start, end = (min(max(bisect_left(offsets, edge) - first, 0), size) for edge in edges)
            if start < end:
                found.add(((start, end), name))
        return found

    @cached_property
    def _texts(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for original, text in self._store.items.texts():
            found[hash(_squeezed(text))].append(original)
        return found

    @cached_property
    def _partly_judged(self) -> deque[tuple[int, str]]:
        originals = sorted({row.original for row in self._store.history.answers_in_order() if row.ranges})
        return deque((each, _squeezed(self._store.items.at(each).item.text)) for each in originals)


def _squeezed(text: str) -> str:
    return "".join(text.split())


@lru_cache(maxsize=4)
def _offsets(text: str) -> list[int]:
    return [at for at, letter in enumerate(text) if not letter.isspace()]
