"""Short texts that a bag of words can tell apart, with some that it cannot."""

import numpy as np

WORDS = {
    "billing": "invoice refund charged card payment receipt price fee tax bank",
    "delivery": "parcel courier late tracking box lost driver depot route van",
    "account": "password login email reset locked profile username code sign token",
    "garden": "tulip compost hedge shovel lawn seedling orchard weeds trowel moss",
}
_FILLER = "please today again order team help thanks week still need about after really just"


def texts_about(labels, count, seed=0, muddled=0.1):
    """{text: label}. `labels` may repeat, to make some commoner. A muddled text has no word of its topic."""
    rng, made = np.random.default_rng(seed), {}
    while len(made) < count:
        label = labels[rng.integers(len(labels))]
        own = [] if rng.random() < muddled else rng.choice(WORDS[label].split(), 3, replace=False)
        made[" ".join(rng.permutation([*own, *rng.choice(_FILLER.split(), 6 - len(own), replace=False)]))] = (
            label
        )
    return made


def answer_questions(project, truth, count, batch=20, **options):
    """Returns the questions."""
    asked = []
    while len(asked) < count and (questions := project.ask(min(batch, count - len(asked)), **options)):
        for question in questions:
            project.answer(question.id, truth[question.text])
        asked += questions
    return asked
