"""How few words must be asked to match the F1 of 4,000 words in random sentences?

python benchmarks/word_questions.py DATA -o runs
"""

import numpy as np
from comparison import parser_for, print_table, simulated, with_interval

from dreamlabel.lab.statistics import cost_to_reach

SETS = ["conll2003_en", "conll2002_es", "jnlpba", "mit_restaurant", "wnut17", "conll2002_nl"]
STRATEGIES = ["doubted-words"]
RANDOM_WORDS, MOST_ASKED, COMPARED_AT = 4000, 2600, 1300
GRID = np.arange(300, MOST_ASKED + 1, 25)


def on_grid(entry, key):
    """(runs, grid): what each run had reached without passing each cost."""
    return np.array(entry[key])[:, np.searchsorted(entry["cost"], GRID, side="right") - 1]


def to_match(entry, target):
    """The words asked, and those shown, until the mean curve reaches the target."""
    asked = cost_to_reach(GRID, 100 * on_grid(entry, "runs").mean(axis=0), target)
    if asked is None:
        return f"over {MOST_ASKED:,}", ""
    return f"{asked:,.0f}", f"{np.interp(asked, GRID, on_grid(entry, 'shown').mean(axis=0)):,.0f}"


def main():
    parser = parser_for(__doc__, is_parallel=True)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    shared = {"task": "spans", "pool": 3000, "batch": 10, "repeats": options.repeats}

    rows = []
    for name in options.sets:
        random = simulated(options, name, ["random"], unit="words", budget=RANDOM_WORDS, **shared)["random"]
        target = 100 * np.array(random["runs"])[:, -1]
        found = simulated(options, name, options.strategies, unit="asked", budget=MOST_ASKED, **shared)
        for strategy, entry in found.items():
            scores = 100 * on_grid(entry, "runs")
            lead = with_interval(scores[:, list(GRID).index(COMPARED_AT)], target)
            rows.append(
                [name, f"`{strategy}`", f"{target.mean():.1f}", lead, *to_match(entry, target.mean())]
            )
    header = [f"F1 of {RANDOM_WORDS:,} random words", f"{COMPARED_AT:,} asked words over that"]
    print_table(["set", "strategy", *header, "words asked to match it", "words shown by then"], rows)


if __name__ == "__main__":
    main()
