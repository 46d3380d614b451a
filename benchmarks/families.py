"""Pretrain the shipped policies, and for each half of the sources a policy that has not seen it.

python benchmarks/families.py DATA -o runs           # the policies that defaults.py judges
python benchmarks/families.py DATA -o runs --ship    # also replaces those in the package
"""

import shutil
import sys

from comparison import parser_for, print_table, sample

from dreamlabel import lab
from dreamlabel.policies.policy import SHIPPED, Policy
from dreamlabel.policies.policy_file import read_policy
from dreamlabel.policies.signals import SIGNALS

# None of these is marked research-only or non-commercial, as ag_news and the CoNLL sets are.
SOURCES = {
    "documents": [
        *("banking77", "sms_spam", "trec", "subj", "mr_sentences"),
        *("amazon_electronics", "amazon_books", "tweeteval_emotion", "umsab_en"),
    ],
    "sequences": ["jnlpba", "wnut17", "mit_restaurant"],
}
SETTINGS = {
    "documents": {"episodes": 1600, "budget": 100, "pool": 2000},
    "sequences": {"episodes": 360, "budget": 80, "pool": 3000},
}
# Like sets, such as those of film reviews, are in the same half.
HALVES = {
    "first": ("banking77", "sms_spam", "subj", "mr_sentences", "movie_reviews", "jnlpba"),
    "second": ("trec", "amazon_", "tweeteval_", "umsab_", "wnut17", "mit_restaurant"),
}


def half(name):
    return next((half for half, starts in HALVES.items() if name and name.startswith(starts)), None)


def policy_for(options, kind, name=None):
    """The file of a policy pretrained on every source outside the half that has the set `name`."""
    sources = [source for source in SOURCES[kind] if half(source) != half(name)]
    left_out = f"-without-{half(name)}" if half(name) else ""
    file = options.output / f"{kind}{left_out}.policy"
    if not file.exists():
        print(f"pretraining {file.name}", file=sys.stderr, flush=True)
        task = "classify" if kind == "documents" else "spans"
        files = [sample(options, source, "train", SETTINGS[kind]["pool"], task) for source in sources]
        lab.pretrain(files, file, **SETTINGS[kind])
    return file


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--kinds", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--ship", action="store_true")
    options, rows = parser.parse_args(), []
    for kind in options.kinds:
        for file in dict.fromkeys(policy_for(options, kind, name) for name in [None, *SOURCES[kind]]):
            midway, shift = Policy.restored(read_policy(file)).weights
            rows.append(
                [file.stem, *(f"{a - b:+.2f}, {a + b:+.2f}" for a, b in zip(midway, shift, strict=True))]
            )
        if options.ship:
            shutil.copy(policy_for(options, kind), SHIPPED)
    print_table(["weights early, late", *SIGNALS], rows)


if __name__ == "__main__":
    main()
