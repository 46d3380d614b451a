"""Pools of any size with known answers: each text is the start of a real one and the end of another."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random

from dreamlabel.core.words import words_of
from dreamlabel.formats import read

SETS = {"classify": "ag_news", "spans": "conll2003_en"}
FEWEST_WORDS = 10  # shorter ones are mostly rows of sports tables


class Pool:
    """A text's id is its number. A smaller pool is the beginning of a larger."""

    def __init__(self, data, task, size):
        self.task, self.size = task, size
        groups = defaultdict(list)  # texts of one class, so that the joined text has it too
        for record in read(next(Path(data, SETS[task]).glob("train.*")), task):
            if len(words := words_of(record.item)) >= FEWEST_WORDS:
                spans = record.value if task == "spans" else []
                cuts = [at for at, _ in words[3:-3] if not any(start < at < end for start, end, _ in spans)]
                groups[record.value if task == "classify" else None] += [(record, cuts)] if cuts else []
        originals = [(source, group) for group in groups.values() for source in group]
        found = (span.label for (record, _), _ in originals for span in record.value)
        self.labels = sorted(groups if task == "classify" else set(found))
        rng, seen, self._recipes = Random(0), set(), []
        while len(self._recipes) < size:
            (first, stops), group = rng.choice(originals)
            second, starts = rng.choice(group)
            recipe = first, rng.choice(stops), second, rng.choice(starts)
            if (key := hash(_joined(*recipe))) not in seen:
                seen.add(key)
                self._recipes.append(recipe)

    def text(self, id):
        return _joined(*self._recipes[int(id)])

    def answer(self, id, ranges=None):
        first, stop, second, start = self._recipes[int(id)]
        if self.task == "classify":
            return first.value
        spans = [list(span) for span in first.value if span.end <= stop]
        spans += [[a - start + stop, b - start + stop, label] for a, b, label in second.value if a >= start]
        return [span for span in spans if not ranges or any(a <= span[0] and span[1] <= b for a, b in ranges)]

    def write(self, file, size=None, answered=0):
        key = "label" if self.task == "classify" else "spans"
        with file.open("w") as stream:
            for id in range(size or self.size):
                answer = {key: self.answer(id)} if id < answered else {}
                stream.write(json.dumps({"id": str(id), "text": self.text(id)} | answer) + "\n")
        return file


def _joined(first, stop, second, start):
    return first.item.text[:stop] + second.item.text[start:]
