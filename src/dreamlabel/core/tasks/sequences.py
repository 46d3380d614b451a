"""Tasks that label the words of a text. Both hold their answers as spans."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from dreamlabel.core.edges import Edges
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Item, Passage, Range, Span
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ranges import contains, covers_text, outside, touched, union
from dreamlabel.core.tasks.base import Fact, Task
from dreamlabel.core.words import split_passages, words_of


class SequenceTask(Task):
    by_word = True
    default_student = "crf"

    def passages(self, item: Item) -> list[Passage]:
        return split_passages(item)

    def merge(self, earlier: Answer, later: Answer, item: Item) -> Answer:
        if later.ranges is None:
            return later
        near, spans = touched(earlier.value, later.ranges[0][0], later.ranges[-1][1]), list(earlier.value)
        kept, said = [], set(later.value)
        for span in spans[near.start : near.stop]:
            rests = outside(later.ranges, span[0], span[1], item.text)
            # A mark that reaches beyond the later answer stays whole, if that left its part as it was.
            if rests and (inside := set(self.clip([span], later.ranges))) <= said:
                kept.append(span)
                said -= inside
            else:
                kept += [Span(*rest, span[2]) for rest in rests]
        spans[near.start : near.stop] = sorted([*kept, *said])
        ranges = None if earlier.ranges is None else union(earlier.ranges + later.ranges)
        return _answer(spans, ranges, item.text)

    def relabel(self, answer: Answer, old: str, new: str | None) -> Answer | None:
        renamed = ((start, end, new if label == old else label) for start, end, label in answer.value)
        return Answer([Span(start, end, label) for start, end, label in renamed if label], answer.ranges)

    def within(self, answer: Answer, passage: Passage) -> Answer | None:
        def clipped(parts: Sequence[Any]) -> list[Any]:
            return [
                (max(start, passage.start) - passage.start, min(end, passage.end) - passage.start, *rest)
                for start, end, *rest in (
                    parts[index] for index in touched(parts, passage.start, passage.end)
                )
            ]

        ranges = None if answer.ranges is None else tuple(clipped(answer.ranges))
        if ranges == ():
            return None
        return _answer([Span(*span) for span in clipped(answer.value)], ranges, passage.text)

    def clip(self, value: Any, ranges: Sequence[Range]) -> list[Span]:
        return [
            Span(max(start, ranges[part][0]), min(end, ranges[part][1]), label)
            for start, end, label in value
            for part in touched(ranges, start, end)
        ]

    def gather(self, values: Sequence[Any], passages: Sequence[Passage]) -> list[Span]:
        return [
            Span(start + passage.start, end + passage.start, label)
            for spans, passage in zip(values, passages, strict=True)
            for start, end, label in spans
        ]

    def facts(self, value: Any) -> set[Fact]:
        return {((start, end), label) for start, end, label in value}

    def _check_spans(self, value: Any, ranges: Iterable[Range] | None, text: str, labels: LabelSet) -> Answer:
        if not isinstance(value, list | tuple):
            raise DreamlabelError(f"spans must be a list of (start, end, label), not {shorten(value)}.")
        spans = sorted(_span(raw, text, labels) for raw in value)
        for left, right in pairwise(spans):
            if right.start < left.end:
                raise DreamlabelError(f"the spans {tuple(left)} and {tuple(right)} overlap.")
        judged = None if ranges is None else check_ranges(ranges, text)
        for span in spans:
            if judged is not None and not contains(judged, span.start, span.end):
                raise DreamlabelError(
                    f"the span {tuple(span)} is outside the judged ranges {shorten(judged)}."
                )
        return _answer(spans, judged, text)


class Spans(SequenceTask):
    """Entities. State 0 is O; label k has B at 2k + 1 and I at 2k + 2."""

    name = "spans"
    has_background = True
    metrics = ("f1", "macro_f1")

    def check(self, value: Any, ranges: Iterable[Range] | None, item: Item, labels: LabelSet) -> Answer:
        return self._check_spans(value, ranges, item.text, labels)

    def states(self, labels: Sequence[str]) -> list[str]:
        return ["O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")]

    def legal_steps(self, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        first, steps = super().legal_steps(labels)
        inside = np.arange(2, len(first), 2)
        first[inside] = steps[:, inside] = False
        steps[inside - 1, inside] = steps[inside, inside] = True
        return first, steps

    def target(self, answer: Answer, passage: Passage, labels: Sequence[str]) -> np.ndarray:
        judged = np.full(len(passage.words), answer.ranges is None)
        for start, end in answer.ranges or ():
            judged[touched(passage.words, start, end)] = True
        states = np.zeros(len(passage.words), int)
        for start, end, label in answer.value:
            # A span that cuts a word teaches the whole word, unless an earlier span has it.
            # `Edges` learns the cut.
            words = [word for word in touched(passage.words, start, end) if not states[word]]
            states[words] = 2 * labels.index(label) + 2
            states[words[:1]] -= 1
        allowed = (states[:, None] == np.arange(2 * len(labels) + 1)) | ~judged[:, None]
        # An entity that opens a judged range may have begun in the unknown words before it.
        after_unknown = np.flatnonzero(judged[1:] & ~judged[:-1] & (states[1:] % 2 == 1)) + 1
        allowed[after_unknown, states[after_unknown] + 1] = True
        for label in map(labels.index, answer.unknown_labels):
            allowed[states == 0, 2 * label + 1 : 2 * label + 3] = True
        return allowed

    def value(self, states: np.ndarray, passage: Passage, labels: Sequence[str]) -> list[Span]:
        spans: list[Span] = []
        for word in np.flatnonzero(states).tolist():
            start, end = passage.words[word]
            if states[word] % 2:
                spans.append(Span(start, end, labels[states[word] // 2]))
            else:
                spans[-1] = spans[-1]._replace(end=end)
        return spans

    def refined(self, states: np.ndarray, passage: Passage, labels: Sequence[str], edges: Edges) -> Any:
        spans = self.value(states, passage, labels)
        if not edges:
            return spans
        return [Span(*mark[:3]) for mark in edges.marks(passage.text, passage.words, spans, labels)]

    def by_label(self, marginals: np.ndarray) -> np.ndarray:
        return marginals[:, 1::2] + marginals[:, 2::2]

    def lacking(self, seen: set[str]) -> str | None:
        return None if seen else "no answer has an entity yet, and a model needs at least one"


class IOSpans(Spans):
    """Entities with no B tag, so neighbours with one label run together. Label k has state k + 1."""

    @property
    def full_name(self) -> str:
        return "spans:io"

    def states(self, labels: Sequence[str]) -> list[str]:
        return ["O", *(f"I-{label}" for label in labels)]

    def legal_steps(self, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        return Task.legal_steps(self, labels)

    def target(self, answer: Answer, passage: Passage, labels: Sequence[str]) -> np.ndarray:
        bio = super().target(answer, passage, labels)
        return np.column_stack([bio[:, 0], bio[:, 1::2] | bio[:, 2::2]])

    def value(self, states: np.ndarray, passage: Passage, labels: Sequence[str]) -> list[Span]:
        opens = (states > 0) & (np.diff(states, prepend=0) != 0)
        return super().value(2 * states - opens, passage, labels)

    def by_label(self, marginals: np.ndarray) -> np.ndarray:
        return marginals[:, 1:]


class Tags(SequenceTask):
    """A tag for each word. Users give a list of tags, with None for a word that was not judged."""

    name = "tags"
    metrics = ("accuracy", "macro_f1")

    def check(self, value: Any, ranges: Iterable[Range] | None, item: Item, labels: LabelSet) -> Answer:
        words = words_of(item)
        if not isinstance(value, list | tuple | np.ndarray):
            raise DreamlabelError(f"tags must be a list with a tag for each word, not {shorten(value)}.")
        if not any(isinstance(tag, list | tuple | Mapping) for tag in value):
            if len(value) != len(words):
                raise DreamlabelError(f"{len(value)} tags for {len(words)} words.")
            asked = None if ranges is None else check_ranges(ranges, item.text)
            value = [
                (*word, tag)
                for word, tag in zip(words, value, strict=True)
                if tag is not None and (asked is None or touched(asked, *word))
            ]
        spans = [
            Span(*words[word], label)
            for start, end, label in self._check_spans(value, ranges, item.text, labels).value
            for word in touched(words, start, end)
        ]
        if not spans:
            raise DreamlabelError("no word has a tag.")
        if len({span.start for span in spans}) < len(spans):
            raise DreamlabelError("a word has two tags.")
        return _answer(spans, tuple((start, end) for start, end, _ in spans), item.text)

    def relabel(self, answer: Answer, old: str, new: str | None) -> Answer | None:
        """A word whose tag is removed is unknown again."""
        kept = [span for span in answer.value if span[2] != old]
        if new is not None or len(kept) == len(answer.value):
            return super().relabel(answer, old, new)
        return Answer(kept, tuple((start, end) for start, end, _ in kept)) if kept else None

    def public(self, value: Any, item: Item) -> list[str | None]:
        """A word has the tag of its last character, in case the tags were given when words fell otherwise."""
        words, tags = words_of(item), dict[int, str]()
        for start, end, label in value:
            tags |= dict.fromkeys(touched(words, start, end), label)
        return [tags.get(word) for word in range(len(words))]

    def target(self, answer: Answer, passage: Passage, labels: Sequence[str]) -> np.ndarray:
        allowed = np.ones((len(passage.words), len(labels)), bool)
        for start, end, label in answer.value:
            allowed[touched(passage.words, start, end)] = np.arange(len(labels)) == labels.index(label)
        return allowed

    def value(self, states: np.ndarray, passage: Passage, labels: Sequence[str]) -> list[Span]:
        return [
            Span(*word, labels[state]) for word, state in zip(passage.words, states.tolist(), strict=True)
        ]

    def lacking(self, seen: set[str]) -> str | None:
        return None if len(seen) > 1 else "the answers use fewer than two tags, and a model needs two"


def _answer(spans: list[Span], ranges: tuple[Range, ...] | None, text: str) -> Answer:
    return Answer(spans, None if ranges is None or covers_text(ranges, text) else ranges)


def _span(raw: Any, text: str, labels: LabelSet) -> Span:
    parts = [raw.get(key) for key in Span._fields] if isinstance(raw, Mapping) else raw
    if not isinstance(parts, list | tuple) or len(parts) != 3:
        raise DreamlabelError(f"a span needs a start, an end and a label, but this is {shorten(raw)}.")
    start, end = _range(parts[:2], text, "span")
    if text[start:end].isspace():
        raise DreamlabelError(f"the span ({start}, {end}) holds only white space.")
    return Span(start, end, labels.resolve(parts[2]))


def check_ranges(raw: Any, text: str) -> tuple[Range, ...]:
    if not isinstance(raw, Iterable) or not (ranges := union(_range(part, text, "range") for part in raw)):
        raise DreamlabelError(f"ranges must be a list of at least one (start, end), not {shorten(raw)}.")
    return ranges


def _range(raw: Any, text: str, kind: str) -> Range:
    is_pair = isinstance(raw, list | tuple) and len(raw) == 2
    if not is_pair or not all(isinstance(edge, Integral) and not isinstance(edge, bool) for edge in raw):
        raise DreamlabelError(f"a {kind} needs whole numbers for its start and end, not {shorten(raw)}.")
    start, end = map(int, raw)
    if not 0 <= start < end <= len(text):
        raise DreamlabelError(f"the {kind} ({start}, {end}) does not fit a text of {len(text)} characters.")
    return start, end
