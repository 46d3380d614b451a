"""The JSON in which each task is asked and answered."""

from abc import ABC, abstractmethod
from typing import Any

from dreamlabel.core.items import Passage, Span
from dreamlabel.core.labels import LabelSet
from dreamlabel.guessing.llm.quotes import locate
from dreamlabel.guessing.llm.records import Unfit


class Form(ABC):
    """A reply is an object with one field. Schemas keep to what every server's strict mode takes."""

    field: str
    job: str
    shape: str  # for servers that ignore the schema

    def __init__(self, labels: LabelSet) -> None:
        self._labels = labels
        self._choice = {"type": "string", "enum": labels.names}

    def schema(self) -> dict[str, Any]:
        return _object(**{self.field: self._field_schema()})

    def question(self, passage: Passage) -> dict[str, Any]:
        return {"text": passage.text}

    def example(self, passage: Passage, value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """A question, and the reply that means `value`."""
        return self.question(passage), {self.field: value}

    @abstractmethod
    def read(self, said: Any, passage: Passage) -> Any:
        """The value that the reply's field means."""

    @abstractmethod
    def _field_schema(self) -> dict[str, Any]: ...

    def _label(self, said: Any) -> str:
        if not isinstance(said, str | int):
            raise Unfit("wrong form")
        if (label := self._labels.find(str(said).strip())) is None:
            raise Unfit("unknown label")
        return label

    def _pairs(self, said: Any, text_field: str, label_field: str) -> list[tuple[str, str]]:
        rows = _list(said)
        if not all(isinstance(row, dict) and isinstance(row.get(text_field), str) for row in rows):
            raise Unfit("wrong form")
        return [(row[text_field], self._label(row.get(label_field))) for row in rows]


class OneLabel(Form):
    field = "label"
    job = "Choose the one label that fits the text best."
    shape = '{"label": LABEL}'

    def _field_schema(self) -> dict[str, Any]:
        return self._choice

    def read(self, said: Any, passage: Passage) -> str:
        return self._label(said)


class SeveralLabels(Form):
    field = "labels"
    job = "List every label that fits the text, each once. If none fits, give an empty list."
    shape = '{"labels": [LABEL, ...]}'

    def _field_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self._choice}

    def read(self, said: Any, passage: Passage) -> list[str]:
        return sorted(set(map(self._label, _list(said))), key=self._labels.names.index)


class Entities(Form):
    field = "entities"
    job = (
        "List the entities in the text in the order in which they occur, a repeated one each time. "
        "Quote each exactly as it is written, and give its label. Entities do not overlap. "
        "If there are none, give an empty list."
    )
    shape = '{"entities": [{"quote": QUOTE, "label": LABEL}, ...]}'

    def _field_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": _object(quote={"type": "string"}, label=self._choice)}

    def example(self, passage: Passage, value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        quoted = [{"quote": passage.text[start:end], "label": label} for start, end, label in value]
        return super().example(passage, quoted)

    def read(self, said: Any, passage: Passage) -> list[Span]:
        return locate(self._pairs(said, "quote", "label"), passage)


class WordTags(Form):
    """The model repeats each word. With bare tags, one that is skipped would shift the rest unnoticed."""

    field = "tags"
    job = "The text comes with a list of words. Repeat each listed word, in order, with its label as the tag."
    shape = '{"tags": [{"word": WORD, "tag": LABEL}, ...]}'

    def _field_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": _object(word={"type": "string"}, tag=self._choice)}

    def question(self, passage: Passage) -> dict[str, Any]:
        return {"text": passage.text, "words": [passage.text[start:end] for start, end in passage.words]}

    def example(self, passage: Passage, value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        # An answer may leave words unjudged, so the example asks only for those that have a tag.
        judged = Passage(passage.text, tuple((start, end) for start, end, _ in value))
        tagged = [{"word": passage.text[start:end], "tag": tag} for start, end, tag in value]
        return super().example(judged, tagged)

    def read(self, said: Any, passage: Passage) -> list[Span]:
        pairs, words = self._pairs(said, "word", "tag"), self.question(passage)["words"]
        if [_letters(word) for word, _ in pairs] != [_letters(word) for word in words]:
            raise Unfit("words do not match")
        return [Span(*word, tag) for word, (_, tag) in zip(passage.words, pairs, strict=True)]


FORMS: dict[str, type[Form]] = {
    "classify": OneLabel,
    "multilabel": SeveralLabels,
    "spans": Entities,
    "tags": WordTags,
}


def _object(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _list(said: Any) -> list[Any]:
    if not isinstance(said, list):
        raise Unfit("wrong form")
    return said


def _letters(word: str) -> str:
    """Models straighten quotation marks and dashes as they copy."""
    return "".join(filter(str.isalnum, word.casefold()))
