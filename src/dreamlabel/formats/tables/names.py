"""What a column's name says of it."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from dreamlabel.formats.base import is_mark

ANSWER_KEY = {"classify": "label", "multilabel": "labels", "spans": "spans", "tags": "tags"}
TAG_NAMES = ("tags", "ner_tags", "ner", "pos_tags", "upos", "labels")
TEXT_NAMES = (
    *("text", "content", "body", "review", "sentence", "message", "tweet", "comment", "description"),
    *("utterance", "document", "abstract", "feedback", "question", "query", "texto", "texte", "tekst"),
)
_LABEL_NAMES = ("label", "labels", "category", "categories", "class", "intent", "sentiment", "topic")
ANSWER_NAMES = {
    "classify": _LABEL_NAMES,
    "multilabel": ("labels", *_LABEL_NAMES, "tags", "topics"),
    "spans": ("spans", "entities"),
    "tags": TAG_NAMES,
}
SPAN_CONFIDENCES, SPANS_SURE, SURE = "span_confidences", "spans_sure", "sure"
OF_PREDICTION = ("confidence", SURE, "predicted")  # a predicted row's own keys
OWN_NAMES = ("id", "tokens", "ranges", "predicted", "confidence", "annotator")
_NAMES = {*TEXT_NAMES, *_LABEL_NAMES, *TAG_NAMES, "spans", "entities", "id", "tokens", "word", "token"}


def simplified(name: str) -> str:
    """A column name without its letter case, spacing and punctuation: "Review Text" is "review_text"."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


def is_known_name(name: str) -> bool:
    return len(name) < 40 and (simplified(name) in _NAMES or is_text_name(name))


def is_own(names: Collection[str]) -> bool:
    """Whether dreamlabel wrote the table."""
    is_made = "text" in names and (
        "original_text" in names or ("predicted" in names and "confidence" in names)
    )
    return is_made or any(map(is_mark, names))


def is_doccanos(names: Collection[str]) -> bool:
    return all(name in names for name in ("id", "label", "Comments"))


def named(names: Iterable[str], *wanted: str) -> str | None:
    """The column that goes by the earliest of the wanted names."""
    found: dict[str, str] = {}
    for name in names:
        if name in wanted or simplified(name) not in found:
            found[simplified(name)] = name
    return next((found[name] for name in wanted if name in found), None)


def named_answer(names: Iterable[str], task: str, *, has_tokens: bool) -> str | None:
    return named(names, *ANSWER_NAMES[task], *(TAG_NAMES if task == "spans" and has_tokens else ()))


def is_text_name(name: str) -> bool:
    words = simplified(name).split("_")
    return words[-1] in TEXT_NAMES and len(words) <= 2 and words[0] not in _LABEL_NAMES
