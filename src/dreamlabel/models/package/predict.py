"""Label texts with the model in this folder, which `dreamlabel package` wrote. card.md describes it.

    pip install -r requirements.txt
    python predict.py < texts.jsonl > predicted.jsonl

Each line in is like {"text": "Where is my parcel?"}, and comes out with its prediction. In Python:

    from predict import Predictor
    rows = Predictor().predict(["Where is my parcel?"])

With --precision 0.95, or Predictor(precision=0.95), the rows that are marked as sure are right that often.
"""

import argparse
import json
import os
import re
import runpy
import sys
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import accumulate, chain, groupby, pairwise
from math import prod
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zlib import crc32

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to its maker otherwise

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

HERE = Path(__file__).resolve().parent
CHUNK = 100_000  # characters that are worked on together
BATCH = 512  # word pieces that a thread takes at a time
ANSWER_KEYS = {"classify": "label", "multilabel": "labels", "spans": "spans", "tags": "tags"}

Range = tuple[int, int]  # half-open, in code points
Row = dict[str, Any]


class Passage(NamedTuple):
    """A text and the words of it that are read together. A classifier reads it all, and lists none."""

    text: str
    ranges: list[Range]

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.ranges]


class Predictor:
    """Texts -> passages -> each encoder's vectors, side by side -> the student's scores -> labels."""

    def __init__(
        self, folder: str | Path = HERE, threads: int | None = None, precision: float | None = None
    ) -> None:
        folder = Path(folder)
        self.settings = json.loads((folder / "settings.json").read_bytes())
        self.task, self.labels = self.settings["task"], self.settings["labels"]
        self.by_word = self.task in ("spans", "tags")
        self.splitter = Splitter(self.settings["patterns"])
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.encoders = [
            Transformer(folder, part, threads or cores) if "file" in part else Hasher(part, self.splitter)
            for part in self.settings["encoders"]
        ]
        self.student = open_graph(folder / "student.onnx")
        self.sources = Sources(folder, self.settings) if self.settings["has_sources"] else None
        self.edges = None  # where entities begin and end inside their words
        if self.settings.get("has_edges"):
            kind = runpy.run_path(str(folder / "edges.py"))["Edges"]
            self.edges = kind.from_bytes((folder / "edges.json").read_bytes())
        self.bar = None if precision is None else Bar(folder, self.settings, precision)

    def predict(self, texts: Iterable[str | Row]) -> list[Row]:
        """A row for each text. A text is a string, or a dict with "text" or "tokens" and any other keys."""
        if isinstance(texts, str | dict):
            raise ValueError("expected a list of texts, not a single one.")
        return self.predict_read([self.read(text, number) for number, text in enumerate(texts, 1)])

    def read(self, given: Any, number: int) -> tuple[Row, list[Range] | None]:
        return read_row(with_text(given, self.settings["text_columns"]), number)

    def predict_read(self, read: list[tuple[Row, list[Range] | None]]) -> list[Row]:
        """The same, for what `read` gives."""
        split = [
            self.splitter.passages(row["text"], tokens) if self.by_word else [Passage(row["text"], [])]
            for row, tokens in read
        ]
        judged = chain.from_iterable(map(self._judge, chunks(chain.from_iterable(split))))
        results = []
        for (row, _), passages in zip(read, split, strict=True):
            found = [next(judged) for _ in passages]
            value = [each for part, _, _ in found for each in part] if self.by_word else found[0][0]
            if self.task == "tags":
                row = row | {"tokens": [word for passage in passages for word in passage.words]}
            confidence = prod((chance for _, chance, _ in found), start=1.0)
            added = {ANSWER_KEYS[self.task]: value, "confidence": confidence}
            added |= {"sure": self.bar.mark(confidence, found, self.task)} if self.bar else {}
            added = added | {"predicted": True} if row["text"].strip() else {ANSWER_KEYS[self.task]: None}
            results.append(with_prediction(row, added))
        return results

    def _judge(self, passages: list[Passage]) -> Iterator[tuple[Any, float, np.ndarray]]:
        """Each passage's labels, the chance that all of them are right, and its mean vector."""
        words = [passage.words for passage in passages]
        if self.by_word:
            flags = [(*word_shape(word), at == 0) for own in words for at, word in enumerate(own)]
            columns = [*(encoder.words(words) for encoder in self.encoders), np.array(flags)]
        else:
            columns = [encoder.documents(passages) for encoder in self.encoders]
        outputs = self.student.run(None, {"vectors": np.hstack(columns, dtype=np.float32)})
        edges = list(accumulate(len(own) or 1 for own in words[:-1]))
        scores, rows = (np.split(each.astype(float), edges) for each in outputs)
        for passage, own, vectors in zip(passages, scores, rows, strict=True):
            own = self.sources.advised(own, passage) if self.sources else own
            label = self._label if self.task == "classify" else self._label_set
            yield *(self._label_words(own, passage) if self.by_word else label(own[0])), vectors.mean(axis=0)

    def _label(self, chances: np.ndarray) -> tuple[str, float]:
        best = np.argmax(chances * np.exp(self.settings["lifts"]))  # a lift lets a rare label be predicted
        return self.labels[best], self._calibrated("whole", chances[best])

    def _label_set(self, log_odds: np.ndarray) -> tuple[list[str], float]:
        present = log_odds + self.settings["lifts"] > 0
        chance = np.exp(-np.logaddexp(0, np.where(present, -log_odds, log_odds)).sum())
        return [self.labels[at] for at in np.flatnonzero(present)], self._calibrated("whole", chance)

    def _label_words(self, scores: np.ndarray, passage: Passage) -> tuple[list[Any], float]:
        path, chance, marginals = best_path(scores, *map(np.array, self.settings["chain"]))
        confidence = self._calibrated("whole", chance)
        if self.task == "tags":
            return [self.labels[state] for state in path], confidence
        spans, chances = [], []
        for first, last, label, own in entities(path, marginals, self.settings["is_io"]):
            spans.append((passage.ranges[first][0], passage.ranges[last][1], self.labels[label]))
            chances.append(self._calibrated("entity", own))
        marks: list[Any] = [(*span, source, 1.0) for source, span in enumerate(spans)]
        if self.edges:
            marks = self.edges.marks(passage.text, passage.ranges, spans, self.labels)
        found = [
            {"start": start, "end": end, "label": name, "confidence": chances[source] * of_edges}
            for start, end, name, source, of_edges in marks
        ]
        return found, min([confidence, *chances]) * prod(mark[-1] for mark in marks)

    def _calibrated(self, kind: str, chance: float) -> float:
        """The chance as held-out answers bore it out (Platt scaling)."""
        (offset, slope), surest = self.settings["calibration"][kind], self.settings["calibration"]["surest"]
        chance = min(max(chance, surest), 1 - surest)
        return float(1 / (1 + np.exp(-offset - slope * np.log(chance / (1 - chance)))))


class Sources:
    """Keywords and name lists. Each source's guess picks a row of its table, which shifts the log scores."""

    LEAST = 1e-9  # a probability

    def __init__(self, folder: Path, settings: Row) -> None:
        matcher = runpy.run_path(str(folder / "pattern_matcher.py"))["Matcher"]
        stored = json.loads((folder / "pattern_sources.json").read_bytes())
        self.sources = [(matcher(each["patterns"]), np.array(each["advice"])) for each in stored]
        self.task, self.labels, self.is_io = settings["task"], settings["labels"], settings.get("is_io")

    def advised(self, scores: np.ndarray, passage: Passage) -> np.ndarray:
        shifts: Any = sum(
            table[self._rows(matcher.guess(self.task, *passage), passage)] for matcher, table in self.sources
        )
        if self.task == "classify":
            logs = np.log(scores.clip(self.LEAST)) + shifts
            return np.exp(logs - np.logaddexp.reduce(logs, axis=1))
        if self.task == "multilabel":
            return scores.clip(np.log(self.LEAST), -np.log(self.LEAST)) + shifts[:, 1] - shifts[:, 0]
        return scores + shifts

    def _rows(self, guess: Any, passage: Passage) -> list[int]:
        """The last row, -1, is for no guess."""
        if self.task == "classify":
            return [-1 if guess is None else self.labels.index(guess)]
        if self.task == "multilabel":
            return [2 * at + (label in guess) for at, label in enumerate(self.labels)]
        rows = [-1 if self.task == "tags" else 0] * len(passage.ranges)
        for start, end, name in guess:
            first, stop = (bisect_left(passage.ranges, (edge,)) for edge in (start, end))
            label = self.labels.index(name)
            for at in range(first, stop):
                entity = label + 1 if self.is_io else 2 * label + 1 + (at > first)
                rows[at] = label if self.task == "tags" else entity
        return rows


class Bar:
    """A prediction is sure if its confidence reaches a cut, and its text is like those that were answered."""

    def __init__(self, folder: Path, settings: Row, precision: float) -> None:
        if not 0 < precision < 1:
            raise ValueError(f"precision must be above 0 and below 1, such as 0.95, not {precision}.")
        self.precision, floor = precision, max(0.5, 1 - settings["worst_row"] * (1 - precision))
        self.row, self.entity = (
            min(
                (cut for cut, low in settings["cuts"][kind] if low >= precision and cut >= floor),
                default=np.inf,
            )
            for kind in ("rows", "entities")
        )
        with np.load(folder / "familiarity.npz") as stored:
            self.centres, self.axes, self.limit = stored["centres"], stored["axes"], stored["limit"]
        self.centres_along = self.centres @ self.axes

    def mark(self, confidence: float, passages: list[tuple[Any, float, np.ndarray]], task: str) -> bool:
        """Whether the row is sure. Its entities are marked in place."""
        familiar = [self._is_familiar(unit(vector[None])) for _, _, vector in passages]
        for (spans, _, _), is_familiar in zip(passages, familiar, strict=True):
            for span in spans if task == "spans" else ():
                span["sure"] = is_familiar and span["confidence"] >= self.entity
        return all(familiar) and confidence >= max(self.row, self.precision if passages[1:] else 0)

    def _is_familiar(self, point: np.ndarray) -> bool:
        """By the Mahalanobis distance to the nearest centre."""
        along = np.square(point @ self.axes - self.centres_along).sum(axis=1)
        return bool((np.square(point - self.centres).sum(axis=1) - along).min() <= self.limit)


def best_path(
    scores: np.ndarray, start: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """A CRF's likeliest states (Viterbi), their probability, and each word's (forward-backward)."""
    best, forward, backward = scores.copy(), scores.copy(), np.zeros_like(scores)
    best[0] = forward[0] = scores[0] + start
    for at in range(1, len(scores)):
        best[at] += (best[at - 1, :, None] + steps).max(axis=0)
        forward[at] += np.logaddexp.reduce(forward[at - 1, :, None] + steps, axis=0)
        backward[-at - 1] = np.logaddexp.reduce(steps + scores[-at] + backward[-at], axis=1)
    path = [best[-1].argmax()]
    for row in best[-2::-1]:
        path.append((row + steps[:, path[-1]]).argmax())
    total = np.logaddexp.reduce(forward[-1])
    return np.array(path[::-1]), np.exp(best[-1].max() - total), np.exp(forward + backward - total)


def entities(path: np.ndarray, marginals: np.ndarray, is_io: bool) -> Iterator[tuple[int, int, int, float]]:
    """First word, last word, label and chance: that of its weakest word, or of its ending there.

    State 0 is no entity; label k begins at 2k + 1 and goes on at 2k + 2. With IO tags it has only k + 1.
    """
    begins, goes_on = marginals[:, 1::2], marginals[:, 2::2]
    if is_io:
        goes_on = np.minimum(marginals, np.vstack([0 * marginals[0], marginals[:-1]]))[:, 1:]
        begins, path = marginals[:, 1:] - goes_on, 2 * path - ((path > 0) & (np.diff(path, prepend=0) != 0))
    for first in np.flatnonzero(path % 2).tolist():
        label, stop = path[first] // 2, first + 1
        while stop < len(path) and path[stop] == path[first] + 1:
            stop += 1
        ending = 1 - goes_on[stop : stop + 1, label]
        yield first, stop - 1, label, min([begins[first, label], *goes_on[first + 1 : stop, label], *ending])


class Transformer:
    """A pretrained encoder. Nothing is cut: a long text is read in windows."""

    def __init__(self, folder: Path, settings: Row, threads: int) -> None:
        self.settings, self.threads = settings, threads
        self.graph = open_graph(folder / f"{settings['file']}.onnx")
        self.tokenize = open_tokenizer(folder / f"{settings['file']}.tokenizer.json")
        self.lead, self.lead_size, self.room = settings["lead"], settings["lead_size"], settings["room"]

    def documents(self, passages: list[Passage]) -> np.ndarray:
        """The mean of each text's windows, by their length, at length 1. Each begins with the prompt."""
        windows, shares = [], []
        for at, pieces in enumerate(self._split((self.lead + text.strip()).strip() for text, _ in passages)):
            lead, own = pieces[: self.lead_size], pieces[self.lead_size :]
            for start, end in pairwise(even_cuts(len(own), self.room)):
                windows.append(lead + own[start:end])
                shares.append((at, max(end - start, 1)))
        sums = np.zeros((len(passages), self.settings["width"]), np.float32)
        for index, vector in self._read(windows):
            sums[shares[index][0]] += shares[index][1] * vector
        return unit(sums)

    def words(self, passages: list[list[str]]) -> np.ndarray:
        """The mean of each word's pieces. Windows overlap, and a piece counts in the one that centres it."""
        distinct = list({word for words in passages for word in words})
        split = zip(distinct, self._split(self.lead + word for word in distinct), strict=True)
        known = {word: pieces[self.lead_size :] or [self.settings["unknown"]] for word, pieces in split}
        sizes = np.array([len(known[word]) for words in passages for word in words])
        owners, context = np.repeat(np.arange(len(sizes)), sizes), self.room // 8
        windows, kept, done = [], [], 0
        for words in passages:
            pieces = [piece for word in words for piece in known[word]]
            inner = even_cuts(len(pieces) - 2 * context, self.room - 2 * context)[1:-1]
            for left, right in pairwise([0, *(context + cut for cut in inner), len(pieces)]):
                windows.append(pieces[max(left - context, 0) : right + context])
                skipped = len(self.settings["opening"]) + min(left, context)
                kept.append((slice(skipped, skipped + right - left), owners[done + left : done + right]))
            done += len(pieces)
        sums = np.zeros((len(sizes), self.settings["width"]), np.float32)
        for index, states in self._read(windows):
            for owner, state in zip(kept[index][1], states[kept[index][0]], strict=True):
                sums[owner] += state
        return sums / sizes[:, None].astype(np.float32)

    def _split(self, texts: Iterable[str]) -> list[list[int]]:
        cased = [text.lower() if self.settings["lower_case"] else text for text in texts]
        return [each.ids for each in self.tokenize(cased, add_special_tokens=False)]

    def _read(self, windows: list[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """Each window's index and output. A batch has windows of one length, so none is padded."""

        def run(batch: list[int]) -> np.ndarray:
            pieces = [self.settings["opening"] + windows[at] + self.settings["closing"] for at in batch]
            return self.graph.run(None, {"pieces": np.array(pieces, np.int64)})[0]

        lengths, batches = [len(window) + 2 for window in windows], []
        most = min(BATCH, sum(lengths) // self.threads)
        order = sorted(range(len(windows)), key=lengths.__getitem__, reverse=True)
        for length, group in groupby(order, key=lengths.__getitem__):
            alike, size = list(group), max(1, most // length)
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        with ThreadPoolExecutor(self.threads) as pool:
            for batch, outputs in zip(batches, pool.map(run, batches), strict=True):
                yield from zip(batch, outputs, strict=True)


def open_tokenizer(file: Path) -> Callable[..., list[Any]]:
    """It reads "[SEP]" in a text as text."""
    tokenizer: Any = Tokenizer.from_str(file.read_text("utf-8"))
    if hasattr(tokenizer, "compile"):  # from tokenizers 1.0 on
        return partial(tokenizer.compile().encode_batch, encode_special_tokens=True)
    tokenizer.encode_special_tokens = True
    return tokenizer.encode_batch_fast


def open_graph(file: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3  # each of our threads has its own batch
    slow = ["SkipLayerNormFusion"]  # the fused kernel takes several times as long as its two parts
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"], disabled_optimizers=slow)


def even_cuts(length: int, room: int) -> list[int]:
    """The edges of the fewest equal windows that hold `length` pieces."""
    count = max(1, -(-length // room))
    return [length * index // count for index in range(count + 1)]


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)


class Hasher:
    """An encoder with no weights: words, their pairs or their parts, hashed into columns with a sign."""

    def __init__(self, settings: Row, splitter: "Splitter") -> None:
        self.name, self.width, self.find = settings["name"], settings["width"], splitter.find

    def documents(self, passages: list[Passage]) -> np.ndarray:
        features = self._word_parts if self.name == "offline" else self._words_and_pairs
        return unit(np.array([self._row(features(fold(passage.text))) for passage in passages]))

    def words(self, passages: list[list[str]]) -> np.ndarray:
        """A word is known by itself, and by two neighbours on each side."""
        rows = []
        for words in passages:
            padded = ["", "", *words, "", ""]
            for at in range(len(words)):
                near = (word_features(padded[at + 2 + step], step) for step in range(-2, 3))
                rows.append(self._row(chain.from_iterable(near)))
        return np.array(rows)

    def _word_parts(self, text: str) -> Iterator[tuple[str, float]]:
        for token, count in Counter(self.find("token", text) + self.find("pair", text) or [""]).items():
            marked = f"<{token}>"
            grams = [marked[at : at + size] for size in (3, 4, 5) for at in range(len(marked) - size + 1)]
            weight = (count * (min(len(token), 8) or 1) / (4 + len(grams))) ** 0.5
            yield from [(f"word {token}", 2 * weight), *((gram, weight) for gram in grams)]

    def _words_and_pairs(self, text: str) -> Iterator[tuple[str, float]]:
        words = self.find("token", text) or [""]
        for key, count in Counter([*zip(words), *pairwise(words)]).items():
            yield " ".join(key), (min(*map(len, key), 8) / len(key) or 1) * np.log1p(count)

    def _row(self, features: Iterable[tuple[str, float]]) -> np.ndarray:
        row = np.zeros(self.width, np.float32)
        for feature, weight in features:
            hashed = (crc32(feature.encode()) * 0x9E3779B97F4A7C15 >> 32) & 0xFFFFFFFF
            row[hashed % self.width] += -weight if hashed >> 31 else weight
        return row


@lru_cache(maxsize=1 << 15)
def word_features(word: str, step: int) -> list[tuple[str, float]]:
    """What a word says of the one that stands `step` before it."""
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    folded = fold(word)
    views = {"word": folded, "outline": "".join(kind for kind, _ in groupby(kinds))}
    if step == 0:
        views |= {"first3": folded[:3], "first5": folded[:5], "last2": folded[-2:], "last3": folded[-3:]}
    return [(f"{step} {view} {seen}", 1 / (abs(step) or 1)) for view, seen in views.items()]


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def word_shape(word: str) -> tuple[bool, ...]:
    has_letter, has_digit = any(map(str.isalpha, word)), any(map(str.isdigit, word))
    is_mixed = not word.isupper() and any(map(str.isupper, word[1:]))
    return (
        *(word[:1].isupper(), word.isupper(), word.islower(), is_mixed),
        *(has_digit and not has_letter, has_digit and has_letter, not has_digit and not has_letter),
        *(has_letter and "-" in word, has_letter and "." in word),
    )


class Splitter:
    """Words and passages as in training, by Unicode's rules (UAX 29), which the patterns spell out."""

    WHOLE, LONGEST, SHORTEST = 120, 80, 20  # words in a text that is read whole, and in a passage

    def __init__(self, patterns: dict[str, str]) -> None:
        self.patterns = {name: re.compile(pattern, re.DOTALL) for name, pattern in patterns.items()}

    def find(self, name: str, text: str) -> list[str]:
        return self.patterns[name].findall(text)

    def words(self, text: str) -> list[Range]:
        words: list[Range] = []
        for run in self.patterns["visible"].finditer(text):
            if run[0].isascii() and run[0].isalnum():
                words.append(run.span())
                continue
            position, previous = run.start(), ""
            for segment in self.find("segment", run[0]):
                for piece in self.patterns["inner_edge"].split(segment) if len(segment) > 2 else [segment]:
                    if piece == "." and self.patterns["initials"].fullmatch(previous):
                        words[-1] = (words[-1][0], position + 1)
                    elif piece:
                        words.append((position, position + len(piece)))
                    position, previous = position + len(piece), piece
        return [word for word in words if self.patterns["drawn"].search(text, *word)] or words

    def passages(self, text: str, tokens: list[Range] | None) -> list[Passage]:
        """A long text is cut at a sentence's end or, failing that, where a name is least likely to be."""
        words = self.words(text) if tokens is None else tokens
        if len(words) <= self.WHOLE:
            return [Passage(text, words)] if words else []
        openers = {
            bisect_left(words, sentence.end(), key=lambda word: word[0])
            for sentence in self.patterns["sentence"].finditer(self.patterns["gap"].sub(self._unwrap, text))
            if self.find("letter", sentence[0]) and not self.find("title", sentence[0][-12:])
        }

        def merit(index: int) -> tuple[bool, bool, bool, bool, int]:
            before, after = words[index - 1], words[index]
            capitals, opens = text[before[0]].isupper() + text[after[0]].isupper(), index in openers
            ends_line = (
                not opens and capitals < 2 and bool(self.find("line_break", text[before[1] : after[0]]))
            )
            return opens, before[1] < after[0], ends_line, opens or not capitals, index

        cuts = [0]
        while len(words) - cuts[-1] > self.LONGEST:
            cuts.append(max(range(cuts[-1] + self.SHORTEST, cuts[-1] + self.LONGEST + 1), key=merit))
        return [Passage(text, words[first:stop]) for first, stop in pairwise([*cuts, len(words)])]

    def _unwrap(self, gap: re.Match[str]) -> str:
        """A line that was wrapped ends no sentence. An empty line does."""
        is_wrap = len(self.find("line_break", gap[0])) == 1 and "\u2029" not in gap[0]
        return " " * len(gap[0]) if is_wrap else gap[0]


def chunks(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    chunk, size = [], 0
    for passage in passages:
        chunk.append(passage)
        size += 20 + (10 * len(passage.ranges) or len(passage.text))
        if size >= CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def with_text(given: Any, text_columns: list[list[str]]) -> Any:
    """A row with the columns that the model learnt from has its text in those. A null text is blank."""
    if not isinstance(given, dict) or "tokens" in given or "original_text" in given:
        return given
    names = next((each for each in [*text_columns, ["text"]] if all(name in given for name in each)), [])
    cells = [given[name] for name in names if given[name] is not None]
    if not names or (cells and names == ["text"]):
        return given
    if any(isinstance(cell, list | dict) for cell in cells):
        raise ValueError(f"{' and '.join(names)} must hold text, not a list or an object.")
    cells = [cell if isinstance(cell, str) else json.dumps(cell) for cell in cells]
    text = cells[0] if len(cells) == 1 else "\n\n".join(cell for cell in cells if cell.strip())
    own = {"original_text": given["text"]} if given.get("text") not in (None, text) else {}
    return given | own | {"text": text}


def read_row(given: Any, number: int) -> tuple[Row, list[Range] | None]:
    """A row with an id and a text, and where its own tokens lie, if it has any."""
    row = {"text": given} if isinstance(given, str) else given
    if not isinstance(row, dict):
        raise ValueError('expected an object like {"text": "..."}.')
    text, tokens, ranges = row.get("text"), row.get("tokens"), None
    if tokens is not None:
        if not isinstance(tokens, list) or not all(isinstance(token, str) and token for token in tokens):
            raise ValueError('"tokens" must be a list of strings, none of them empty.')
        text = " ".join(tokens) if text is None else text
    if not isinstance(text, str):
        raise ValueError('"text" is missing, or is not a string.')
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("the text holds half a character.")
    if tokens is not None:
        ranges, end = [], 0
        for token in tokens:
            if (start := text.find(token, end)) < 0 or text[end:start].strip():
                raise ValueError(f"the token {token[:40]!r} is not what comes next in the text.")
            ranges.append((start, end := start + len(token)))
        if text[end:].strip():
            raise ValueError("the text goes on after its last token.")
    return row | {"id": f"item-{number}" if row.get("id") is None else row["id"], "text": text}, ranges


def with_prediction(row: Row, added: Row) -> Row:
    """A key that the prediction needs is kept too, with "original_" before it."""
    result = {key: row[key] for key in ("id", "text", "tokens") if key in row} | added
    for key, value in row.items():
        name = key
        while name in added or name == "sure" or (name != key and name in row):
            name = f"original_{name}"
        result[name] = value
    return result


def predict_lines(predictor: Predictor, source: Any, output: BinaryIO) -> None:
    """Answer whatever lines have come, so that a program may also send one and wait for its reply."""
    line_number = row_number = 0
    for block in iter(partial(source.read1, CHUNK), b""):
        read = []
        try:
            for line in (block if block.endswith(b"\n") else block + source.readline()).splitlines():
                line_number += 1
                if written := line.decode("utf-8-sig").strip():
                    read.append(
                        predictor.read(
                            json.loads(written, parse_constant=lambda _: None), row_number := row_number + 1
                        )
                    )
        except UnicodeDecodeError:
            fault = "it is not UTF-8."
        except (json.JSONDecodeError, RecursionError) as error:
            fault = f'it is not JSON like {{"text": "..."}} ({getattr(error, "msg", "nested too deeply")}).'
        except ValueError as error:
            fault = str(error)
        else:
            fault = ""
        for row in predictor.predict_read(read):
            output.write(json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
        output.flush()
        if fault:
            sys.exit(f"Error: line {line_number}: {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--threads", type=int, metavar="N", help="by default one for each core")
    parser.add_argument("--precision", type=float, metavar="SHARE", help="mark what is sure, as at 0.95")
    threads, precision = (given := parser.parse_args()).threads, given.precision
    if threads is not None and threads < 1:
        parser.error("--threads is at least 1")
    if precision is not None and not 0 < precision < 1:
        parser.error("--precision is above 0 and below 1, such as 0.95")
    try:
        predictor = Predictor(threads=threads, precision=precision)
        if predictor.bar and predictor.bar.row == np.inf:
            print("This model's answers cannot support that precision, so no row is sure.", file=sys.stderr)
        predict_lines(predictor, sys.stdin.buffer, sys.stdout.buffer)
    except BrokenPipeError:
        os._exit(1)  # the reader has gone, and a last flush would fail again
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
