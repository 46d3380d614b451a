"""Which encoders to use by default.

python benchmarks/encoder_choice.py DATA -o runs documents words
"""

from functools import partial

import numpy as np
from comparison import parser_for, print_table
from taught import ENGLISH, ENTITIES, OTHER, OTHER_ENTITIES, Labelled, interval, kept, run_parts, shuffled

E5, MINI, GRANITE = "e5-small-v2", "all-MiniLM-L6-v2", "granite-embedding-107m-multilingual"
BERT, ROBERTA, XLM = "bert-base-multilingual-cased", "roberta-base", "FacebookAI/xlm-roberta-base"
PARAPHRASE = "paraphrase-multilingual-MiniLM-L12-v2"
POOL, RUNS = 3000, 2
LARGE_ENGLISH = ENGLISH[:7]  # those with a pool of that size


def curve(options, name, encoder, sizes):
    """(runs, sizes) of scores after random answers. The whole pool is one run only."""
    train, test = Labelled.of(options, name, "train", POOL), Labelled.of(options, name, "test")
    learner, runs, of_whole = train.learner(encoder=encoder, strategy="random"), [], None
    for run in range(RUNS):
        order, scores = shuffled(len(train.texts), run), []
        for size in sizes:
            if size < len(order) or of_whole is None:
                score = test.score(train.tell(learner, order[:size]).predict(test.texts))
                of_whole = score if size >= len(order) else of_whole
            scores.append(score if size < len(order) else of_whole)
        runs.append(scores)
        for at in order:
            learner.forget(int(at))
    return runs


def compare(options, sets, encoders, sizes):
    scores = {
        encoder: np.array(
            [
                kept(options, ("curve", name, encoder), partial(curve, options, name, encoder, sizes))
                for name in sets
            ]
        )
        for encoder in encoders
    }
    first = scores[encoders[0]].mean(axis=(1, 2))
    rows = [
        [
            f"`{encoder}`",
            *(f"{mean:.1f}" for mean in found.mean(axis=(0, 1))),
            interval(found.mean(axis=(1, 2)), first) * (encoder != encoders[0]),
        ]
        for encoder, found in scores.items()
    ]
    print_table([f"{len(sets)} sets", *(f"{size:,}" for size in sizes), "over the first"], rows)


def documents(options):
    english = [E5, MINI, GRANITE, PARAPHRASE, "e5-base-v2", f"{E5}+{MINI}", f"{E5}+words"]
    compare(options, LARGE_ENGLISH, english, [30, 100, 300, 1000, 3000])
    other = [PARAPHRASE, GRANITE, f"{PARAPHRASE}+{GRANITE}", E5]
    compare(options, OTHER, other, [30, 100, 300, 1000, 1839])


def words(options):
    sizes = [50, 300, 1000, 3000]
    compare(options, ENTITIES, [f"{ROBERTA}+{E5}", BERT], sizes)
    compare(options, OTHER_ENTITIES, [BERT, XLM], sizes)


if __name__ == "__main__":
    run_parts(parser_for(__doc__), [documents, words])
