"""Other models' predictions, matched to the passages of a simulation's pool."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Answer, Item, Value
from dreamlabel.core.labels import LabelSet
from dreamlabel.formats import Reading, ReadOptions, Record, read, read_objects
from dreamlabel.formats.base import Notes
from dreamlabel.guessing.matching import Finder, GuessReader
from dreamlabel.guessing.rows import as_guess, source_of
from dreamlabel.lab.gold import Gold

Guesses = dict[str, dict[int, Value]]  # by source, then by the passage's index in the pool
_Match = tuple[Item | None, Record]  # a row of the training data, and what was guessed of it


def by_source(guesses: Any) -> dict[str, Any]:
    """From one source, a list of paths or a mapping. A file's source is named after it."""
    if guesses is None:
        return {}
    if isinstance(guesses, Mapping):
        if not all(isinstance(name, str) and name.strip() for name in guesses):
            raise DreamlabelError("a mapping of guesses goes from each source's name to its file or list.")
        return dict(guesses)
    paths = [Path(guesses)] if isinstance(guesses, str | PathLike) else guesses
    # Strings in a list are labels.
    if not (isinstance(paths, list | tuple) and paths and all(isinstance(each, PathLike) for each in paths)):
        return {"guesses": guesses}
    named = {source_of(Path(path)): path for path in paths}
    if len(named) < len(paths):
        raise DreamlabelError(
            "two files of guesses have the same name, which names their source. Rename one."
        )
    return named


class Matcher:
    """`train` is as it was loaded, and `pool` what was drawn from it."""

    def __init__(self, train: Gold, pool: Gold, labels: list[str], options: ReadOptions) -> None:
        self._train, self._pool, self._options = train, pool, options
        self._task, self._labels = train.task, LabelSet(labels)

    def guesses(self, name: str, data: Any, notes: list[str]) -> dict[int, Value]:
        """What one source says of each passage. It abstains on those that are left out."""
        with located(title := f"Guesses of {name}"):
            answers = self._answers(self._matches(data, faults := Notes()), faults)
            passages = [
                self._task.within(answer, passage) if (answer := answers.get(self._key(item))) else None
                for item, own in zip(self._pool.items, self._pool.judged_passages(), strict=True)
                for passage, _ in own
            ]
            found = {
                at: said.value
                for at, said in enumerate(passages)
                # The unread rest of a passage would count as having no entity.
                if said and not (said.ranges and self._task.has_background)
            }
            if not found:
                advice = "A row needs a label, and the id or the text of a row of the training data."
                raise DreamlabelError(" ".join(["none matches the pool.", *faults.close(), advice]))
        notes.append(f"{title}: matched to {len(found):,} of the pool's {len(passages):,} texts.")
        notes += [f"{title}: {fault}" for fault in faults.close()]
        return found

    def _answers(self, matches: Iterable[_Match], faults: Notes) -> dict[Hashable, Answer]:
        answers = {}
        for item, record in matches:
            if record.value is None:
                faults.count("Rows with no label, which abstain")
            elif item is None:
                faults.count("Rows that match no labelled training row", record.place)
            else:
                try:
                    answers[self._key(item)] = as_guess(record, item, self._task, self._labels)
                except DreamlabelError as error:
                    why = f"{record.place}: {str(error).rstrip('.')}"
                    faults.count("Rows that do not fit, which abstain", why)
        return answers

    def _key(self, item: Item) -> Hashable:
        """A repeated text is in the pool once. Vectors have no text to be known by."""
        return (item.text, item.tokens) if self._train.given is None else id(item)

    def _matches(self, data: Any, notes: Notes) -> list[_Match]:
        if not isinstance(data, str | PathLike) and not hasattr(data, "columns"):
            if isinstance(data, bytes | Mapping | Set) or not isinstance(data, Iterable):
                raise DreamlabelError(f"expected a file or a list, not {shorten(data)}.")
            if not ((data := list(data)) and isinstance(data[0], Mapping)):
                return list(self._aligned(data))
        # Another tool may have named the columns otherwise, or written only ids and labels.
        ways = self._options, replace(self._options, label=None), ReadOptions()
        reader = GuessReader(partial(self._read, data), self._find, self._task, self._labels)
        rows = reader.rows(ways, is_label_named=False)
        notes.lines += rows.remarks
        return [
            (self._find(row.item), row if row.guess is None else replace(row, value=row.guess, ranges=None))
            for row in rows.records
        ]

    def _read(self, data: Any, options: ReadOptions, needs_text: bool) -> Reading:
        task, labels = self._task.name, self._labels.names
        if isinstance(data, str | PathLike):
            return read(Path(data), task, options, known_labels=labels, needs_text=needs_text)
        return read_objects(data, task, options, known_labels=labels, needs_text=needs_text)

    def _aligned(self, values: list[Any]) -> Iterator[_Match]:
        if len(values) != len(rows := self._train.rows):
            raise DreamlabelError(
                f"the training data has {len(rows):,} rows, but the list has {len(values):,}. "
                "Give a guess for each, or None to abstain."
            )
        for at, (item, value) in enumerate(zip(rows, values, strict=True)):
            is_gap = isinstance(value, float) and value != value  # as pandas has it
            yield item, Record(Item(""), None if is_gap else value, None, f"index {at}")

    @cached_property
    def _find(self) -> Finder[Item]:
        by_id = {item.id: (item, item) for item in self._train.items if item.id}
        by_text = {item.text: item for item in self._train.items if self._train.given is None}
        return Finder(
            by_id.get, lambda row: by_text.get(row.text), lambda: zip(by_text.values(), by_text, strict=True)
        )
