"""A set of patterns as an annotator."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import StringConstraints, TypeAdapter, ValidationError

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Passage, Span
from dreamlabel.core.ranges import covers_text, touched, union
from dreamlabel.core.tasks import Task

if TYPE_CHECKING:
    from dreamlabel.guessing.patterns.matcher import Matcher, Pattern

_Text = Annotated[str, StringConstraints(pattern=r"[^\s\x1c-\x1f]")]
_Case = Annotated[str, StringConstraints(pattern=r"^[~^=]+$")]


@dataclass(frozen=True)
class Patterns:
    task: Task = field(compare=False)
    patterns: tuple["Pattern", ...] = field(repr=False)
    unknown_labels: tuple[str, ...] = field(default=(), compare=False)  # these were added later

    def __call__(self, passage: Passage) -> Answer | None:
        """In the passage's offsets. None abstains."""
        value = self._matcher.guess(self.task.name, passage.text, passage.words)
        if not self.task.by_word:
            return None if value is None else Answer(value)
        if self.task.has_background:
            return Answer([Span(*span) for span in value])
        words = passage.words
        tags = [Span(*words[at], label) for start, end, label in value for at in touched(words, start, end)]
        if not tags:
            return None
        judged = union((start, end) for start, end, _ in tags)
        return Answer(tags, None if covers_text(judged, passage.text) else judged)

    def __len__(self) -> int:
        return len(self.patterns)

    @property
    def labels(self) -> set[str]:
        return {label for _, label, _ in self.patterns}

    def to_bytes(self) -> bytes:
        return json.dumps(self.patterns, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, content: bytes, task: Task) -> Self:
        try:
            return cls(task, TypeAdapter(tuple[tuple[_Text, _Text, _Case], ...]).validate_json(content))
        except ValidationError as error:
            raise DreamlabelError(
                f"the stored patterns are damaged ({error.errors()[0]['msg']}). Read their file again."
            ) from None

    def relabelled(self, rename: Callable[[str], str | None]) -> Self:
        """A label that becomes None loses its patterns."""
        names = {label: rename(label) for label in self.labels}
        kept = ((phrase, name, case) for phrase, label, case in self.patterns if (name := names[label]))
        return replace(self, patterns=tuple(dict.fromkeys(kept)))

    @cached_property
    def _matcher(self) -> "Matcher":
        from dreamlabel.guessing.patterns.matcher import Matcher  # most projects have no patterns

        return Matcher(self.patterns)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker builds its own matcher."""
        return type(self), (self.task, self.patterns, self.unknown_labels)
