"""Prodigy's JSONL. Only a task that a person accepted is an answer, and one text may have several tasks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import Found, Output, Record, Request, Row
from dreamlabel.formats.exchange import records
from dreamlabel.formats.exchange.offsets import MisplacedSpan, Utf16, placed, span_of, without_overlaps
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Source
from dreamlabel.formats.tables import json_rows
from dreamlabel.formats.tables.fields import Fields, PlacedFields
from dreamlabel.formats.tables.names import OF_PREDICTION
from dreamlabel.formats.tables.native import marks, other_fields
from dreamlabel.formats.tables.recognition import VERDICTS
from dreamlabel.formats.tables.values import as_text
from dreamlabel.formats.tokens import align, by_word, split_at_edges, with_spaces
from dreamlabel.formats.whole_rows import whole_rows

_OWN_KEYS = {"answer", "label", "accept", "options", "spans", "tokens", "config", "predicted", "confidence"}
_LABEL_KEYS, _SPAN_KEYS = {"label", "accept", "options"}, {"spans", "tokens"}
_MANUAL_VIEWS, _YES_NO_VIEWS = ("ner_manual", "spans_manual", "pos_manual"), ("ner", "spans", "pos")
_NOT_TAKEN = {
    "reject": "Rejected tasks, whose labels were not imported",
    "ignore": "Ignored tasks, whose labels were not imported",
    None: "Tasks that no person has accepted, whose labels were not imported",
}


def read(source: Source, request: Request) -> Found:
    entries = list(json_rows.entries(source))
    if not entries:
        return request.task or "classify", iter(())
    if request.options.label is not None and not request.options.skips_labels:
        raise DreamlabelError(
            f"{source.name}: Prodigy has its own keys for labels, so --label does not apply."
        )
    entries = [(place, _as_asked(fields, place, request)) for place, fields in entries]
    tasks = [fields for _, fields in entries]
    has_spans = any("spans" in fields or _view_of(fields) in _MANUAL_VIEWS for fields in tasks)
    has_labels = any(fields.keys() & _LABEL_KEYS for fields in tasks)
    task = records.task_for(
        request,
        has_spans=has_spans and not any("accept" in fields for fields in tasks),
        has_several=any(
            isinstance(names := fields.get("accept"), list) and len(names) > 1 for fields in tasks
        ),
    )
    on_words = get_task(task).by_word
    if has_spans != has_labels and on_words != has_spans:
        records.note_unsuited(task, request)
    items = records.Items(source.name, list(map(_rest, tasks)), request)
    texts: dict[object, tuple[Item, list[PlacedFields]]] = {}
    for place, fields in entries:
        with located(place):
            item = items.item(_rest(fields))
            if fields.get("answer") not in (*VERDICTS, None):
                raise DreamlabelError(
                    f"an answer is accept, reject or ignore, not {shorten(fields['answer'])}."
                )
        if (key := len(texts) if request.lines_up else (item.id, item.text)) in texts:
            request.notes.count("Further tasks about a text, joined to its first", place)
        texts.setdefault(key, (item, []))[1].append((place, fields))
    asked = {str(fields["label"]) for fields in tasks if "label" in fields} | set(request.known_labels)
    return task, _records(texts.values(), task, asked, has_spans if on_words else has_labels, request)


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    def task(row: Row) -> Fields:
        fields: Fields = {"id": row.item.id, "text": row.item.text}
        # In Prodigy a suggestion is a task that is filled in, but has no answer yet.
        value = row.value if row.prediction is None or row.answer is not None else row.prediction.value
        if get_task(output.task).by_word:
            fields |= _tokens_and_spans(row.item, value or [], output)
        else:
            accepted = [value] if isinstance(value, str) else value or []
            options = [{"id": label, "text": label} for label in dict.fromkeys([*output.labels, *accepted])]
            fields |= {"options": options, "accept": accepted}
        own = marks(row)
        if row.answer is not None:
            fields["answer"] = "accept"
        if "annotator" in own:
            fields["_annotator_id"] = own.pop("annotator")
        meta = other_fields(row, ("id", "text", records.OUR_ID), output)
        return fields | own | ({"meta": meta} if meta else {}) | {"_view_id": _view(output.task)}

    return json_text.write_lines(stream, map(task, whole_rows(rows, output, has_gaps_in_tags=True)))


def _view(task: str) -> str:
    return {"spans": "ner_manual", "tags": "pos_manual"}.get(task, "choice")


def _view_of(fields: Fields) -> Any:
    """A review keeps the view of the tasks that it compares."""
    return fields.get("view_id" if fields.get("_view_id") == "review" else "_view_id")


def _as_asked(fields: Fields, place: str, request: Request) -> Fields:
    """Without what its view only showed or carried along, since accepting the task says nothing of that."""
    view = _view_of(fields)
    if view in (*_MANUAL_VIEWS, *_YES_NO_VIEWS):
        unasked = _LABEL_KEYS
    elif view in ("blocks", "relations"):  # spans can be edited only where there are tokens
        unasked = set() if "tokens" in fields else _SPAN_KEYS
    else:
        unasked = _SPAN_KEYS if view is not None or fields.keys() & _LABEL_KEYS else set()
    if any(map(fields.get, unasked - {"tokens", "options"})):
        request.notes.count("Highlights and labels that their task did not ask about, passed over", place)
    return {key: value for key, value in fields.items() if key not in unasked}


def _tokens_and_spans(item: Item, spans: Sequence[Span], output: Output) -> Fields:
    tokens = with_spaces(item.text, split_at_edges(item, spans, output))
    index = [at for at, token in enumerate(tokens) if not item.text[token.start : token.end].isspace()]
    marked = [
        (index[first], index[stop - 1], label)
        for first, stop, label in by_word([tokens[at][:2] for at in index], spans, output)
    ]
    return {
        "tokens": [
            {"text": item.text[start:end], "start": start, "end": end, "id": at, "ws": has_space}
            for at, (start, end, has_space) in enumerate(tokens)
        ],
        "spans": [
            {"start": tokens[first].start, "end": tokens[last].end, "token_start": first, "token_end": last}
            | {"label": label}
            for first, last, label in marked
        ],
    }


def _rest(fields: Fields) -> Fields:
    own = {*_OWN_KEYS, *(OF_PREDICTION if fields.get("predicted") is True else ())}
    rest = {key: value for key, value in fields.items() if key not in own and not key.startswith("_")}
    meta = rest.pop("meta") if isinstance(rest.get("meta"), dict) else {}
    return rest | {key: value for key, value in meta.items() if key not in rest}


def _records(
    texts: Iterable[tuple[Item, list[PlacedFields]]],
    task: str,
    asked: set[str],
    is_suited: bool,
    request: Request,
) -> Iterator[Record]:
    for item, entries in texts:
        place, value, ranges = entries[0][0], None, None
        for here, fields in entries:
            if fields.get("answer") != "accept" and any(
                map(fields.get, ("answer", "label", "accept", "spans"))
            ):
                request.notes.count(_NOT_TAKEN[fields.get("answer")], here)
        with located(place):
            if get_task(task).by_word:
                words = [word.strip() for word in _token_texts(entries[0][1]) if word.strip()]
                item = replace(item, tokens=align(words, item.text) or None)
            if is_suited and not request.options.skips_labels:
                if get_task(task).by_word:
                    value, ranges = _marked(entries, item.text, request)
                else:
                    value = _chosen(entries, task, asked, request)
        found = records.records(item, value, place, task, request, ranges)
        yield from records.with_guess(
            found, _unreviewed(entries, item.text, task) if is_suited else None, task, request
        )


def _unreviewed(entries: Sequence[PlacedFields], text: str, task: str) -> Any:
    """What is filled in where no person has given a verdict."""
    for fields in (fields for _, fields in reversed(entries) if fields.get("answer") is None):
        with suppress(DreamlabelError, MisplacedSpan):
            if get_task(task).by_word and "spans" in fields:
                return _spans(records.objects_in(fields["spans"], "spans"), fields, text)
            if not get_task(task).by_word and (
                fields.get("accept") or "label" in fields or fields.get("predicted")
            ):
                return records.chosen(
                    fields.get("accept") or ([fields["label"]] if "label" in fields else []), task
                )
    return None


def _chosen(entries: Sequence[PlacedFields], task: str, asked: set[str], request: Request) -> Any:
    """A yes/no task judges one label. Several labels are known only when each has been judged."""
    place, values = entries[0][0], []
    said: dict[str, set[str]] = {"accept": set(), "reject": set()}
    for _, fields in entries:
        if fields.keys() & {"accept", "options"}:
            if fields.get("answer") == "accept":
                values.append(records.chosen(fields.get("accept", []), task))
        elif "label" in fields and fields.get("answer") in said:
            said[fields["answer"]].add(as_text(fields["label"], "a label"))
    if said["accept"] & said["reject"]:
        request.notes.count(records.DISPUTED, place)
        return None
    if task == "classify":
        values += said["accept"]
    elif (judged := said["accept"] | said["reject"]) and judged >= asked:
        values.append(sorted(said["accept"]))
    elif judged and not values:
        request.notes.count("Texts with a yes or no for only some of the labels, left unlabelled", place)
    return records.agreed(values, place, request)


def _marked(entries: Sequence[PlacedFields], text: str, request: Request) -> tuple[Any, list[Range] | None]:
    """A yes/no task judges one span, and says nothing of the rest of the text."""
    place, whole = entries[0][0], []
    single: set[Span] = set()
    rejected: set[Span] = set()
    for _, fields in entries:
        raw = records.objects_in(fields.get("spans"), "spans")
        view = _view_of(fields)
        is_yes_no = view in _YES_NO_VIEWS or (
            view is None and len(raw) == 1 and bool(raw[0].keys() & {"score", "rank"})
        )
        if fields.get("answer") != "accept" and not (is_yes_no and fields.get("answer") == "reject"):
            continue
        try:
            spans = _spans([span for span in raw if span.get("answer", "accept") == "accept"], fields, text)
        except MisplacedSpan:
            request.notes.count(records.MISPLACED, place)
            return None, None
        if is_yes_no:
            (single if fields["answer"] == "accept" else rejected).update(spans)
        elif fields.keys() & _SPAN_KEYS or view in _MANUAL_VIEWS:
            whole.append(spans)
    if single & rejected:
        request.notes.count(records.DISPUTED, place)
    elif whole:
        return records.agreed(whole, place, request), None
    elif single:
        return sorted(single), [(start, end) for start, end, _ in without_overlaps(single)]
    return None, None


def _token_texts(fields: Fields) -> list[str]:
    tokens = fields.get("tokens")
    return [
        as_text(token.get("text") if isinstance(token, dict) else token, "a token")
        for token in (tokens if isinstance(tokens, list) else ())
    ]


def _spans(raw: Sequence[Fields], fields: Fields, text: str) -> list[Span]:
    tokens, units, spans = _token_texts(fields), Utf16(text), []
    for span in raw:
        first, last, quoted = span.get("token_start"), span.get("token_end"), span.get("text")
        if quoted is None and tokens and type(first) is int and type(last) is int:
            quoted = "".join(tokens[first : last + 1])
        start, end, label = span_of(span.get("start"), span.get("end"), span.get("label"))
        spans.append(Span(*placed(start, end, quoted, text, units), label))
    return spans
