"""Entity tags. Spans here count words, not characters."""

import re
from collections.abc import Iterable, Sequence

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Span

OUTSIDE = "O"
_OPENS, _CONTINUES, _CLOSES = "BSU", "IELM", "SUEL"
_MARKS_AN_EDGE = re.compile("[BIESLU]|[BIESLU][-_].*|.*[-_][BIESLU]", re.IGNORECASE)


def is_entity_tag(tag: str) -> bool:
    """Whether the tag is O, or a label behind a prefix of IOB, BIOES, BILOU or BMES."""
    return tag.upper() == OUTSIDE or (
        len(tag) > 2 and tag[1] == "-" and tag[0].upper() in _OPENS + _CONTINUES
    )


def is_bare_io(tags: Sequence[str]) -> bool:
    """Whether the tags are IO without prefixes, as in PER PER O. There, O is no rare tag."""
    others = set(tags) - {OUTSIDE}
    return (
        bool(others)
        and tags.count(OUTSIDE) >= len(tags) / 4
        and not any(map(_MARKS_AN_EDGE.fullmatch, others))
    )


def with_prefix(tag: str) -> str:
    """A bare IO tag as IO."""
    return tag if is_entity_tag(tag) else f"I-{tag}"


def spans_from_tags(tags: Iterable[str]) -> list[Span]:
    """Entities in any prefixed scheme. As in IOB1, an I- that continues nothing opens an entity."""
    spans: list[Span] = []
    is_open = False
    for index, tag in enumerate(tags):
        if not is_entity_tag(tag):
            raise DreamlabelError(f"{shorten(tag)} is not an entity tag such as O, B-PER or I-PER.")
        prefix, label = tag[0].upper(), tag[2:]
        if prefix in _CONTINUES and is_open and spans[-1].label == label:
            spans[-1] = spans[-1]._replace(end=index + 1)
        elif prefix != OUTSIDE:
            spans.append(Span(index, index + 1, label))
        is_open = prefix != OUTSIDE and prefix not in _CLOSES
    return spans


def tags_from_spans(spans: Iterable[Span], length: int) -> list[str]:
    """IOB2: every entity opens with B-."""
    tags = [OUTSIDE] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags
