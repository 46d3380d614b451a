"""What the model benchmarks share: samples of the sets, learners that were told some of them, and scores."""

import json
import sys
from dataclasses import dataclass

import numpy as np
from comparison import TEST_SIZE, checked, sample

from dreamlabel import Learner, lab
from dreamlabel.core.metrics import Tally
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import read

ENGLISH = [
    *("ag_news", "trec", "subj", "banking77", "sms_spam", "tweeteval_emotion", "mr_sentences"),
    *("amazon_electronics", "umsab_en"),
]
ENTITIES = ["conll2003_en", "wnut17", "mit_restaurant", "jnlpba"]
OTHER, OTHER_ENTITIES = ["umsab_es", "umsab_pt"], ["conll2002_es", "conll2003_de", "conll2002_nl"]
TASKS = dict.fromkeys(ENTITIES + OTHER_ENTITIES, "spans") | {
    "go_emotions": "multilabel",
    "ud_ewt_pos": "tags",
}


@dataclass(frozen=True)
class Labelled:
    task: str
    texts: list  # strings, or lists of tokens
    values: list

    @classmethod
    def of(cls, options, name, part, count=TEST_SIZE):
        task = TASKS.get(name, "classify")
        records, kind = list(read(sample(options, name, part, count, task), task)), get_task(task)
        texts = [
            [item.text[start:end] for start, end in item.tokens] if kind.by_word else item.text
            for item in (record.item for record in records)
        ]
        return cls(task, texts, [kind.public(checked(each, task).value, each.item) for each in records])

    @property
    def labels(self):
        return sorted({label for value in self.values for _, label in self.facts(value)})

    def take(self, places):
        return Labelled(self.task, [self.texts[at] for at in places], [self.values[at] for at in places])

    def facts(self, value):
        return set(enumerate(value)) if self.task == "tags" else get_task(self.task).facts(value)

    def learner(self, **options):
        return Learner(self.texts, self.labels, task=self.task, **options)

    def tell(self, learner, places):
        for at in places:
            learner.tell(int(at), self.values[at])
        return learner

    def answer(self, learner, count, batch=5):
        """Its own questions. Returns them."""
        asked = []
        while len(asked) < count:
            self.tell(learner, questions := learner.ask(batch))
            asked += questions
        return asked

    def score(self, predictions):
        """The task's first metric, in points."""
        if self.task == "tags":
            return 100 * np.mean(np.concatenate(predictions) == np.concatenate(self.values))
        tally = Tally(get_task(self.task))
        for truth, prediction in zip(self.values, predictions, strict=True):
            tally.add(truth, prediction)
        return 100 * tally.scores()[tally.task.metrics[0]]


def shuffled(count, run):
    return np.random.default_rng(run).permutation(count)


def kept(options, key, work):
    """What `work` returns, worked out once."""
    file = options.output / "kept" / f"{'-'.join(map(str, key)).replace('/', '_')}.json"
    if not file.exists():
        print(*key, file=sys.stderr, flush=True)
        found = json.dumps(work(), default=float)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(found)
    return json.loads(file.read_text())


def interval(ours, theirs):
    """For paired figures: their mean difference, and half its 95% interval if there are several."""
    difference = lab.paired_difference(np.ravel(ours), np.ravel(theirs))
    return f"{difference.mean:+.1f}" + (
        "" if difference.high is None else f" ± {difference.high - difference.mean:.1f}"
    )


def run_parts(parser, parts):
    parser.add_argument("parts", nargs="+", choices=[part.__name__ for part in parts])
    options = parser.parse_args()
    for part in parts:
        if part.__name__ in options.parts:
            part(options)
