"""spaCy's DocBin. It can say which tokens were not judged, so a partly judged text stays whole."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.ranges import touched
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import words_of
from dreamlabel.formats.base import Found, Output, Record, Request, Row
from dreamlabel.formats.conll.universal import UPOS
from dreamlabel.formats.exchange import records
from dreamlabel.formats.streams import source
from dreamlabel.formats.tables.names import OF_PREDICTION
from dreamlabel.formats.tables.native import marks, other_fields
from dreamlabel.formats.tables.values import as_text, is_empty, plain
from dreamlabel.formats.tokens import by_word, split_at_edges, with_spaces

_TOKEN_FIELDS = ("tag", "pos", "dep")


def read(path: Path, request: Request) -> Found:
    options = request.options
    with located(path.name):
        if options.text:
            raise DreamlabelError("a DocBin has its own texts, so --text does not apply.")
        docs = _load(path)
        has_entities = any(doc.has_annotation("ENT_IOB") for doc in docs)
        groups = list(dict.fromkeys(name for doc in docs for name in doc.spans))
        fields = [name for name in _TOKEN_FIELDS if any(doc.has_annotation(name.upper()) for doc in docs)]
        has_cats = any(doc.cats for doc in docs)
        given = None if options.skips_labels else options.label
        task = request.task or (
            "tags" if given in fields or (fields and not (has_entities or groups or has_cats)) else None
        )
        task = task or records.task_for(
            request,
            has_spans=has_entities or bool(groups),
            has_several=any(doc.cats and list(doc.cats.values()).count(1) != 1 for doc in docs),
        )
        layers = {"spans": ["ents"] * has_entities + groups, "tags": fields}.get(task, ["cats"] * has_cats)
        if given is not None and given not in layers:
            raise unknown(f"--label for {task}", given, layers)
    layer = None if options.skips_labels else given or next(iter(layers), None)
    if layer is not None:
        others = f" (--label picks among {', '.join(layers)})" if len(layers) > 1 else ""
        request.notes.add(f"Labels: {shorten(layer)}{others}.")
    elif not options.skips_labels and (has_entities or groups or fields or has_cats):
        request.notes.add(f"Labels: none imported, since the file has none that suit the task {task}.")
    return task, _records(path.name, docs, task, layer, request)


def write(path: Path, rows: Iterable[Row], output: Output) -> int:
    tokens, vocab = _spacy()
    kind, held = get_task(output.task), list(rows)
    used = {label for row in held if row.value is not None for label in kind.labels_in(row.value)}
    labels = list(dict.fromkeys([*output.labels, *sorted(used)]))
    docs = tokens.DocBin(store_user_data=True)
    for row in held:
        text, spans = row.item.text, row.value if kind.by_word and row.value else []
        words = split_at_edges(row.item, spans, output) if kind.by_word else list(words_of(row.item))
        spaced = with_spaces(text, words)
        doc = tokens.Doc(
            vocab, [text[start:end] for start, end, _ in spaced], [token.has_space for token in spaced]
        )
        edges = [token[:2] for token in spaced]
        marked = [
            (touched(edges, words[first][0], words[stop - 1][1]), label)
            for first, stop, label in by_word(words, spans, output)
        ]
        if output.task == "tags":
            for at, label in marked:
                for index in at:
                    doc[index].tag_ = label
                    if UPOS.issuperset(labels):
                        doc[index].pos_ = label
        elif output.task == "spans" and row.value is not None:
            entities = [tokens.Span(doc, at.start, at.stop, label) for at, label in marked]
            judged = row.answer and row.answer.ranges
            unknown_tokens = [at for at, edge in enumerate(edges) if judged and not touched(judged, *edge)]
            doc.set_ents(entities, missing=[doc[at : at + 1] for at in unknown_tokens])
        elif row.value is not None:
            present = kind.labels_in(row.value)
            doc.cats = {label: float(label in present) for label in labels}
        own = {"id": row.item.id} | marks(row)
        doc.user_data = own | other_fields(row, (*own, "predicted"), output)
        try:
            docs.add(doc)
        except OverflowError:
            raise DreamlabelError(
                f"a column of {shorten(row.item.id)} has a number too large for spaCy."
            ) from None
    path.write_bytes(docs.to_bytes())
    return len(held)


def _spacy() -> tuple[Any, Any]:
    try:
        from spacy import tokens
        from spacy.vocab import Vocab
    except ImportError:
        raise DreamlabelError("this format needs spaCy: pip install 'dreamlabel[spacy]'.") from None
    return tokens, Vocab()


def _look_up_strings(doc: Any) -> list[Any]:
    """A DocBin holds their hashes, and spaCy finds that a string is missing only when it is asked for."""
    spans = [*doc.ents, *(span for group in doc.spans.values() for span in group)]
    return [span.label_ for span in spans] + [(word.text, word.tag_, word.pos_, word.dep_) for word in doc]


def _load(path: Path) -> list[Any]:
    data = source.read_bytes(path)
    try:
        unpacker, size = zlib.decompressobj(), 0
        for start in range(0, len(data), 4096):  # a piece grows about a thousand times at most
            source.check_size(size := size + len(unpacker.decompress(data[start : start + 4096])))
        tokens, vocab = _spacy()
        docs, size = [], 0
        for doc in tokens.DocBin().from_bytes(data).get_docs(vocab):
            # A repeated word is stored once.
            source.check_size(size := size + sum(map(len, doc)))
            _look_up_strings(doc)
            docs.append(doc)
    except DreamlabelError:
        raise
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError):
        raise DreamlabelError("not a whole spaCy DocBin.") from None
    return docs


def _records(
    name: str, docs: Sequence[Any], task: str, layer: str | None, request: Request
) -> Iterator[Record]:
    options = request.options
    for number, doc in enumerate(docs, 1):
        with located(place := f"{name}, doc {number}"):
            # Other keys belong to custom extensions.
            columns = plain({key: value for key, value in doc.user_data.items() if isinstance(key, str)})
            item_id = None if options.skips_ids else columns.pop(options.id or "id", None)
            text = plain(doc.text)
            visible = [token for token in doc if token.text.strip()]
            words = tuple(_without_spaces(token) for token in visible)
            value, ranges = None, None
            if is_predicted := columns.get("predicted") is True:
                columns = {key: cell for key, cell in columns.items() if key not in OF_PREDICTION}
            if layer is not None and task == "tags":
                tags = [getattr(token, f"{layer}_") for token in visible]
                value = [Span(*word, tag) for word, tag in zip(words, tags, strict=True) if tag]
            elif layer is not None and task == "spans":
                value, ranges = _spans(doc, layer)
            elif layer is not None and doc.cats:
                if all(score in (0, 1) for score in doc.cats.values()):
                    value = records.chosen([label for label, score in doc.cats.items() if score], task)
                else:
                    request.notes.count("Docs whose cats are scores, not 0 or 1, left unlabelled", place)
            own_words = words if get_task(task).by_word else None
            item = Item(text, None if is_empty(item_id) else as_text(item_id, "an id"), own_words, columns)
        yield from records.records(item, value, place, task, request, ranges, is_predicted=is_predicted)


def _without_spaces(token: Any) -> Range:
    start = token.idx + len(token.text) - len(token.text.lstrip())
    return start, start + len(token.text.strip())


def _spans(doc: Any, layer: str) -> tuple[list[Span] | None, list[Range] | None]:
    found = doc.ents if layer == "ents" else doc.spans.get(layer)
    if found is None:
        return None, None
    spans = [Span(span.start_char, span.end_char, span.label_) for span in found]
    # 0 is "missing", and B with no type is "blocked": not an entity, but not judged by a person either.
    known = [token.ent_iob == 2 or bool(token.ent_type) for token in doc]
    if layer != "ents" or all(known):
        return spans, None
    ranges: list[Range] = []
    for token in doc:
        if known[token.i]:
            start = ranges.pop()[0] if token.i and known[token.i - 1] else token.idx
            ranges.append((start, token.idx + len(token)))
    return (spans, ranges) if ranges else (None, None)
