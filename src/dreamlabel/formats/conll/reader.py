"""Reading CoNLL in its many layouts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from dreamlabel.core.bio import is_entity_tag
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Prediction
from dreamlabel.core.read_options import is_none
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import join_tokens
from dreamlabel.formats.base import Found, Record, Request
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.answers import entities
from dreamlabel.formats.tables.names import TAG_NAMES, simplified
from dreamlabel.formats.tables.word_rows import WORD_NAMES, Parts, names_sentences, numbering
from dreamlabel.formats.tags import are_entity_tags, entity_columns, note_other_tags, respelling
from dreamlabel.formats.tokens import Spelling

NO_TAG = "_"
SPELLING = Spelling("CoNLL")  # other readers split a line at any space
_PREDICTED_LINE = "# predicted = true"
_COMMENT = re.compile(r"# (?:[\w.]+(?: \w+)? = [^\t]*|newdoc|newpar)")
_COUNT = re.compile(r"\d+(\.0+)?(E\+00)?")  # a word's number, also as a spreadsheet saves it
_DOCUMENT = re.compile(r"-DOCSTART-(?:\s.*)?|###\w+:\S+")


@dataclass
class _Sentence:
    lines: list[tuple[int, list[str]]] = field(default_factory=list)  # each token's line number and columns
    is_predicted: bool = False
    characters: int = 0


@dataclass(frozen=True)
class _Layout:
    width: int
    token: int
    tag: int | None
    has_entities: bool
    respelt: Callable[[str], str] = str
    parts: Parts | None = None  # where sentences have no empty line between them, by the first column


def recognises(head: Excerpt, task: str | None) -> bool:
    """Whether the lines are plainly tokens with tags, and not short texts."""
    if is_table(head):
        return False
    sentences = list(_sentences(head))
    layout = _find_layout(sentences)
    rows = [cells for sentence in sentences for _, cells in sentence.lines if not _is_remark(cells, layout)]
    even = [cells for cells in rows if len(cells) == layout.width]
    if layout.tag is None or len(even) < 0.9 * sum(len(cells) > 1 for cells in rows) or len(even) < 2:
        return False
    tags = [cells[layout.tag] for cells in even]
    is_marked = sum(map(is_entity_tag, tags)) >= 0.9 * len(tags) or tags.count("O") > 1
    is_marked |= not {"O", "0"}.isdisjoint(tags) and any(
        tag[:2] == "B-" for tag in map(respelling(tags), tags)
    )
    if (layout.has_entities and is_marked) or set(tags) == {NO_TAG}:
        return len(even) > len(rows) / 2
    # Other tags look like any table's labels, but for the blank lines between sentences.
    is_tagged = all(tag == tag.upper() for tag in tags) or len(set(tags)) < len(tags) / 3
    is_tagged &= len({tag for tag in tags if tag[:1].isalpha()}) > 1
    is_words = len(even) == len(rows) and not any(" " in cell for cells in even for cell in cells)
    return is_tagged and is_words and (task == "tags" or 1 < len(sentences) < len(rows) / 2)


def is_table(head: Excerpt) -> bool:
    """Whether the lines are under a header with tabs, and a column or nothing tells the sentences apart."""
    header = next(filter(str.strip, head.lines()), "").strip().split("\t")
    return _is_header(header) and (any(map(names_sentences, header)) or len(list(_sentences(head))) < 2)


def read(source: Source, request: Request) -> Found:
    head, options = list(_sentences(source.head())), request.options
    if (options.id and not options.skips_ids) or len(options.text) > 1 or options.label_columns:
        raise DreamlabelError(f"{source.name}: CoNLL has no --id column, and one each of --text and --label.")
    found = _find_layout(head)
    names = [f"CoNLL column {number}" for number in range(1, found.width + 1)]
    earlier = next((each.given for each in reversed(request.earlier) if each.columns == names), {})
    text = next(iter(options.text or earlier.get("text", ())), None)
    label = options.label or (None if is_none(earlier.get("label")) else earlier.get("label"))
    token, tag = found.token, found.tag
    if text:
        token = _given(text, found.width, source)
        tag = found.token if token == tag else tag
    if label and not options.skips_labels:
        tag = _given(label, found.width, source)
        token = found.tag or 0 if tag == token and not text else token
    columns = {str(at + 1): cells for at, cells in enumerate(_tag_columns(head, found.width)) if at != token}
    cells = [] if tag is None else columns.pop(str(tag + 1), [])
    task = request.task or ("spans" if tag is None or are_entity_tags(cells) else "tags")
    if options.skips_labels:
        tag = None
    elif tag is not None and not get_task(task).by_word:
        request.notes.add(f"Labels: none imported, since the file tags words and the task is {task}.")
        tag = None
    tags = "no tags" if tag is None else f"tags in column {tag + 1} (--label picks another)"
    request.notes.add(f"CoNLL: tokens in column {token + 1}, {tags}.")
    if tag is not None and task == "spans":
        note_other_tags(columns, request.notes)
    if given := {name: each for name, each in (("text", text and [text]), ("label", label)) if each}:
        request.notes.layout.columns, request.notes.layout.given = names, given
    parts = numbering([cells[0] for _, cells in head[0].lines]) if len(head) == 1 and token else None
    respelt = respelling(cells, request.known_labels)
    return task, _records(source, _Layout(found.width, token, tag, task == "spans", respelt, parts), request)


def predicted_line(guess: Prediction) -> str:
    sure = "" if guess.sure is None else f", sure = {str(guess.sure).lower()}"
    return f"{_PREDICTED_LINE}, confidence = {guess.confidence:.4f}{sure}\n"


def _given(column: str, width: int, source: Source) -> int:
    if column not in map(str, range(1, width + 1)):
        raise DreamlabelError(
            f"{source.name}: a column is a number from 1 to {width}, not {shorten(column)}."
        )
    return int(column) - 1


def _sentences(source: Source) -> Iterator[_Sentence]:
    sentence = _Sentence()
    for number, line in enumerate(source.lines(), 1):
        if sentence.lines:
            sentence.characters += len(line)
            source.check_row(sentence.characters, sentence.lines[0][0], "sentence")
        line = line.rstrip()
        if not line or _DOCUMENT.fullmatch(line):
            if sentence.lines:
                yield sentence
                sentence = _Sentence()
        elif number == 1 and _is_header(line.split("\t") if "\t" in line else line.split()):
            continue
        elif not sentence.lines and _COMMENT.fullmatch(line):
            sentence.is_predicted |= line.startswith(_PREDICTED_LINE)
        elif "\t" in line:
            token, *others = line.split("\t")
            sentence.lines.append((number, [token.strip(), *filter(None, map(str.strip, others))]))
        else:
            sentence.lines.append((number, [cell for cell in line.split(" ") if cell]))
    if sentence.lines:
        yield sentence


def _is_header(cells: Sequence[str]) -> bool:
    names = {simplified(cell[:40]) for cell in cells}
    has_tags = any(name in ("tag", "label", "pos", *TAG_NAMES) or name.startswith("ne_") for name in names)
    return has_tags and not names.isdisjoint([*WORD_NAMES, "words", "tokens"])


def _tag_columns(sentences: Sequence[_Sentence], width: int) -> list[list[str]]:
    rows = [cells for sentence in sentences for _, cells in sentence.lines if len(cells) == width]
    rows = [cells for cells in rows if cells[0] != "#" or any(map(is_entity_tag, cells))]
    return [[cell for cell in column if cell != NO_TAG] for column in zip(*rows, strict=True)]


def _find_layout(sentences: Sequence[_Sentence]) -> _Layout:
    rows = [cells for sentence in sentences for _, cells in sentence.lines]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1 and cells[0] != "#")
    widths = widths or Counter(len(cells) for cells in rows if len(cells) == 2)
    if not widths:
        return _Layout(1, 0, None, False)
    width = widths.most_common(1)[0][0]
    even = [cells for cells in rows if len(cells) == width]
    columns = list(zip(*([cells for cells in even if cells[0] != "#"] or even), strict=True))
    is_numbered = width > 2 and all(map(_COUNT.fullmatch, columns[0])) and float(columns[0][0]) <= 1
    token = int(is_numbered)
    if set(columns[-1]) == {NO_TAG} and width == 2:
        return _Layout(width, token, 1, False)
    tags = {str(at): cells for at, cells in enumerate(_tag_columns(sentences, width))}
    # A word or two in the first column can look like tags by chance.
    first = {"0": tags.pop("0")} if tags and (len(rows) > 2 or "-" in "".join(columns[0])) else {}
    later = {at: cells for at, cells in tags.items() if int(at) > token}
    if found := entity_columns(later) or entity_columns(first):
        return _Layout(width, token if int(found[0]) else width - 1, int(found[0]), True)
    # There are far fewer tags than words.
    if width == 2 and len(columns[0]) >= 20 and 2 * len(set(columns[0])) < len(set(columns[1])):
        return _Layout(width, 1, 0, False)
    return _Layout(width, token, width - 1, False)


def _records(source: Source, layout: _Layout, request: Request) -> Iterator[Record]:
    labels = SPELLING.reader(request.known_labels)
    for sentence in _parted(_sentences(source), layout.parts):
        lines = sentence.lines
        first = next((index for index, (_, cells) in enumerate(lines) if not _is_remark(cells, layout)), None)
        if first is None:
            continue
        lines, place = lines[first:], source.place(lines[first][0])
        is_bare = all(len(cells) == 1 for _, cells in lines)
        tokens, tags = [], []
        for number, cells in lines:
            if not is_bare and len(cells) != layout.width:
                raise DreamlabelError(
                    f"{source.place(number)}: {shorten(' '.join(cells))} does not have the {layout.width} "
                    "columns of the other lines. Each needs a token and its tag."
                )
            if token := cells[0 if is_bare else layout.token].strip():
                tokens.append(token)
                tags.append((number, NO_TAG if is_bare or layout.tag is None else cells[layout.tag]))
        if not tokens:
            continue
        text, words = join_tokens(tokens)
        value: object = None
        if any(tag != NO_TAG for _, tag in tags):
            if layout.has_entities:
                marks = [_entity_tag(layout.respelt(tag), source.place(number)) for number, tag in tags]
                spans = entities(marks, words)
                value = [span._replace(label=labels.get(span.label, span.label)) for span in spans]
            else:
                value = [None if tag == NO_TAG else labels.get(tag, tag) for _, tag in tags]
        yield Record(Item(text, tokens=words), value, None, place, sentence.is_predicted)


def _parted(sentences: Iterator[_Sentence], parts: Parts | None) -> Iterator[_Sentence]:
    for sentence in sentences:
        lines, start = sentence.lines, 0
        for at in range(1, len(lines) + 1):
            if at == len(lines) or (parts and parts(lines[at - 1][1][0], lines[at][1][0])):
                yield replace(sentence, lines=lines[start:at])
                start = at


def _entity_tag(tag: str, place: str) -> str:
    if not is_entity_tag(tag):
        raise DreamlabelError(
            f"{place}: {shorten(tag)} is not an entity tag such as O, B-PER or I-PER. "
            "For plain tags the task is tags; --label picks another column."
        )
    return tag


def _is_remark(cells: list[str], layout: _Layout) -> bool:
    """A line above a sentence that opens with "#" and cannot be a token with its tag."""
    if cells[0].split(" ")[0] != "#" or len(cells) == 1:
        return False
    if len(cells) != layout.width:
        return True
    return (
        layout.has_entities and layout.width > 2 and bool(layout.tag) and not any(map(is_entity_tag, cells))
    )
