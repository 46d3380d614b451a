"""CoNLL-U, the format of Universal Dependencies. Entities go in its last field, as NE=B-PER."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TextIO

from dreamlabel.core.bio import OUTSIDE, is_entity_tag
from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.core.items import Item, Range
from dreamlabel.core.ranges import is_blank
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import Found, Output, Record, Request, Row
from dreamlabel.formats.conll.reader import NO_TAG, predicted_line
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.answers import entities
from dreamlabel.formats.tables.native import MARKS, other_fields
from dreamlabel.formats.tables.objects import as_fields
from dreamlabel.formats.tables.values import as_text
from dreamlabel.formats.tokens import Spelling, align, split_at_edges, tags_for
from dreamlabel.formats.whole_rows import whole_rows

UPOS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
}
_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_ENTITY_KEYS = ("NE", "name", "NER", "ner")
_WORD_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_SPELLING = Spelling("CoNLL-U", r"[\s|=]")
_SPACES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_ESCAPED_SPACE = re.compile(r"\\[stnr]|\\u[0-9A-Fa-f]{4}")


@dataclass
class _Word:
    line: int
    fields: list[str]
    misc: dict[str, str]
    after: str  # the white space that follows it

    @property
    def entity(self) -> str | None:
        bare = self.fields[-1]
        return next((self.misc[key] for key in _ENTITY_KEYS if key in self.misc), None) or (
            bare if "=" not in bare and is_entity_tag(bare) else None
        )


@dataclass
class _Sentence:
    comments: dict[str, str] = field(default_factory=dict)
    words: list[_Word] = field(default_factory=list)
    characters: int = 0


def recognises(head: Excerpt, task: str | None) -> bool:
    rows = [line.split("\t") for line in head.lines() if line.strip() and not line.startswith("#")]
    fits = [cells for cells in rows if len(cells) == 10 and _WORD_ID.fullmatch(cells[0])]
    # A table may have ten columns and number its rows, but it does not fill its gaps with underscores.
    return len(fits) > len(rows) / 2 and any(NO_TAG in map(str.strip, cells) for cells in fits)


def read(source: Source, request: Request) -> Found:
    options = request.options
    if options.text or (options.id and not options.skips_ids):
        raise DreamlabelError(
            f"{source.name}: CoNLL-U has its own text and ids, so --text and --id do not apply."
        )
    has_entities = any(word.entity for sentence in _sentences(source) for word in sentence.words)
    is_given = options.label is not None and not options.skips_labels
    task = request.task or ("spans" if has_entities and not is_given else "tags")
    column: str | None = None
    if is_given:
        names = {str(number): name for number, name in enumerate(_FIELDS, 1)}
        if (column := names.get(str(options.label), str(options.label).lower())) not in _FIELDS:
            raise unknown("--label field", options.label, _FIELDS)
    elif task == "spans" and has_entities and not options.skips_labels:
        column = "misc"
    elif task == "tags" and not options.skips_labels:
        head = (word for sentence in islice(_sentences(source), 1000) for word in sentence.words)
        column = "upos" if any(word.fields[3] != NO_TAG for word in head) else "xpos"
    if not get_task(task).by_word:
        column = None
    told = "no tags imported" if column is None else f"tags in {column.upper()}"
    request.notes.add(f"CoNLL-U: {told} (--label picks a field, such as upos, xpos or deprel).")
    return task, _records(source, task, column, request)


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    count = 0
    spellings: dict[str, str] = {}
    for count, row in enumerate(whole_rows(rows, output, has_gaps_in_tags=True), 1):
        text, spans = row.item.text, _SPELLING.respell(row.value or [], spellings, output)
        words = split_at_edges(row.item, spans, output)
        tags = [None] * len(words) if row.value is None else tags_for(words, spans, output)
        stream.write(_comments(row, count, output))
        for index, ((start, end), tag) in enumerate(zip(words, tags, strict=True)):
            fields = dict.fromkeys(_FIELDS, NO_TAG) | {"id": str(index + 1), "form": text[start:end]}
            misc = _spacing(text, words, index)
            if tag and output.task == "spans":
                misc.insert(0, f"NE={tag}")
            elif tag:
                fields["upos" if output.labels and UPOS.issuperset(output.labels) else "xpos"] = tag
            stream.write("\t".join((fields | {"misc": "|".join(misc) or NO_TAG}).values()) + "\n")
        stream.write("\n")
    if output.task == "spans" and not all(re.fullmatch("[A-Z_]+", label) for label in spellings):
        output.notes.add("From CoNLL-U, spaCy takes only labels in capitals. For spaCy, write .spacy.")
    return count


def _comments(row: Row, number: int, output: Output) -> str:
    item = row.item
    sent_id = "_".join((item.id or "").split()) or str(number)
    extra = other_fields(row, ("id", *MARKS), output) | (
        {"id": item.id} if item.id not in (None, sent_id) else {}
    )
    lines = [f"# sent_id = {sent_id}\n", f"# text = {' '.join(item.text.split())}\n"]
    if row.guess is not None:
        lines.append(predicted_line(row.guess))
    elif row.annotator is not None:
        lines.append(f"# annotator = {' '.join(row.annotator.split())}\n")
    if extra:
        lines.append(f"# columns = {json_text.one_line(extra)}\n")
    return "".join(lines)


def _spacing(text: str, words: Sequence[Range], index: int) -> list[str]:
    def escaped(spaces: str) -> str:
        return "".join(
            _SPACES.get(space, f"\\u{ord(space):04X}" if space.isspace() else space) for space in spaces
        )

    start, end = words[index]
    misc = [f"SpacesBefore={escaped(text[:start])}"] if index == 0 and start else []
    if index == len(words) - 1:
        # A lone space after a sentence only parts it from the next.
        return [*misc, f"SpacesAfter={escaped(text[end:])}"] if text[end:] else misc
    after = text[end : words[index + 1][0]]
    return misc if after == " " else [*misc, f"SpacesAfter={escaped(after)}" if after else "SpaceAfter=No"]


def _unescaped(spaces: str) -> str:
    plain = {escape: space for space, escape in _SPACES.items()}
    found = _ESCAPED_SPACE.sub(lambda part: plain.get(part[0]) or chr(int(part[0][2:], 16)), spaces)
    return "".join(filter(is_blank, found))


def _sentences(source: Source) -> Iterator[_Sentence]:
    sentence, joined_until, joined_after = _Sentence(), 0, " "
    for number, line in enumerate(source.lines(), 1):
        if sentence.words:
            sentence.characters += len(line)
            source.check_row(sentence.characters, sentence.words[0].line, "sentence")
        if not (line := line.removeprefix("\ufeff").strip(" \t\r\n")):
            if sentence.words:
                yield sentence
            sentence, joined_until = _Sentence(), 0
        elif line.startswith("#"):
            key, equals, value = line[1:].partition("=")
            if equals:
                sentence.comments[key.strip()] = value.strip()
        elif len(cells := line.split("\t")) != 10 or not (word_id := _WORD_ID.fullmatch(cells[0])):
            raise DreamlabelError(
                f"{source.place(number)}: {shorten(line)} is not a number and nine more fields, with tabs."
            )
        elif word_id[2] != ".":  # such a word is understood, but not in the text
            misc = {key: value for key, _, value in (part.partition("=") for part in cells[9].split("|"))}
            after = "" if misc.get("SpaceAfter") == "No" else _unescaped(misc.get("SpacesAfter", " "))
            if word_id[2] == "-":
                joined_until, joined_after = int(word_id[3]), after
                continue
            if int(word_id[1]) <= joined_until:
                after = joined_after if int(word_id[1]) == joined_until else ""
            if cells[1].strip():
                sentence.words.append(_Word(number, cells, misc, after))
    if sentence.words:
        yield sentence


def _records(source: Source, task: str, column: str | None, request: Request) -> Iterator[Record]:
    labels = _SPELLING.reader(request.known_labels)
    for sentence in _sentences(source):
        place = source.place(sentence.words[0].line)
        with located(place):
            item = _item(sentence, request, place)
            value: Any = None
            if column is not None:
                at = _FIELDS.index(column)
                cells = [word.entity if column == "misc" else word.fields[at] for word in sentence.words]
                tags = [None if cell == NO_TAG else cell for cell in cells]
                if any(tags) and task == "spans":
                    spans = entities([tag or OUTSIDE for tag in tags], item.tokens or ())
                    value = [span._replace(label=labels.get(span.label, span.label)) for span in spans]
                elif any(tags):
                    value = [tag and labels.get(tag, tag) for tag in tags]
                elif task == "spans":
                    request.notes.count("Sentences with no NE= at all, left unlabelled", place)
        yield Record(item, value, None, place, sentence.comments.get("predicted", "").startswith("true"))


def _item(sentence: _Sentence, request: Request, place: str) -> Item:
    comments, words = dict(sentence.comments), sentence.words
    forms = [word.fields[1].strip() for word in words]
    stated, item_id = comments.pop("text", None), comments.pop("sent_id", None)
    comments.pop("predicted", None)
    columns: dict[str, Any] = dict(comments)
    if comments.get("columns", "").startswith("{"):
        columns |= as_fields(json_text.parse(columns.pop("columns")))
        item_id = as_text(columns.pop("id", item_id), "an id")
    gaps = [word.after for word in words[:-1]] + [_unescaped(words[-1].misc.get("SpacesAfter", ""))]
    text = _unescaped(words[0].misc.get("SpacesBefore", "")) + "".join(map(str.__add__, forms, gaps))
    if stated and stated.split() != text.split():
        if align(forms, stated):
            text = stated
        else:
            # French "du" is the words "de" and "le", and a tag needs a place in the text.
            text, columns["original_text"] = " ".join(forms), stated
            request.notes.count("Sentences spelt out as their words, such as 'de le' for 'du'", place)
    return Item(text, None if request.options.skips_ids else item_id or None, align(forms, text), columns)
