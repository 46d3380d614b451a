"""Entity tags as files spell them, and which of several columns holds them."""

import re
from collections.abc import Callable, Mapping, Sequence

from dreamlabel.core.bio import OUTSIDE, is_bare_io, is_entity_tag, with_prefix
from dreamlabel.formats.base import Notes

UNNAMED = "ENTITY"  # the label of a bare B and I
_EDGE_FIRST = re.compile(r"([BIESLUM])(?:[_:.](.+))?")
_EDGE_LAST = re.compile(r"(.+)[-_]([BIESLU])")
_CHUNKS = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "NC", "VC", "PC"}


def respelling(tags: Sequence[str], known: Sequence[str] = ()) -> Callable[[str], str]:
    """How a column with these tags turns B_PER, PER-B, B, or PER alone into the spelling B-PER."""
    unnamed = known[0] if len(known) == 1 else UNNAMED
    zero = OUTSIDE if OUTSIDE not in tags and not all(map(str.isdigit, tags)) else "0"
    is_bare = is_bare_io(tags) and not any(map(_EDGE_FIRST.fullmatch, set(tags)))

    def respelt(tag: str) -> str:
        if is_entity_tag(tag):
            return tag
        if is_bare:
            return with_prefix(tag)
        if found := _EDGE_FIRST.fullmatch(tag):
            return f"{found[1]}-{found[2] or unnamed}"
        if found := _EDGE_LAST.fullmatch(tag):
            return f"{found[2]}-{found[1]}"
        return zero if tag == "0" else tag

    return respelt


def are_entity_tags(tags: Sequence[str]) -> bool:
    """A few misfits are let by, so that reading reports their lines."""
    respelt = list(map(respelling(tags), tags))
    # A lone letter may be any tag set's, and 0 any column's.
    is_telling = any(len(tag) > 2 or tag.upper() == OUTSIDE for tag in tags) or {"B", "I"} <= set(tags)
    return is_telling and sum(map(is_entity_tag, respelt)) >= 0.9 * len(tags)


def entity_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Those with entity tags, the likeliest first. Nested entities and predictions stand further right."""
    found = {name: _labels(tags) for name, tags in columns.items() if are_entity_tags(tags)}
    named = {name: labels for name, labels in found.items() if not _are_chunks(labels)} or found
    most = max(map(len, named.values()), default=0)
    return sorted(named, key=lambda name: 2 * len(named[name]) < most)


def note_other_tags(columns: Mapping[str, Sequence[str]], notes: Notes) -> None:
    """`columns` were not read. Each is named as --label takes it."""
    for name in entity_columns(columns):
        if (labels := _labels(columns[name])) and not _are_chunks(labels):
            notes.add(
                f"Column {name} also holds entity tags, perhaps of nested entities, and they were not "
                f"imported (--label {name} reads those instead)."
            )


def _labels(tags: Sequence[str]) -> list[str]:
    return [tag[2:] for tag in map(respelling(tags), tags) if tag.upper() != OUTSIDE]


def _are_chunks(labels: Sequence[str]) -> bool:
    """CoNLL 2003 spells its noun and verb phrases like entities."""
    return 2 * sum(label in _CHUNKS for label in labels) > len(labels)
