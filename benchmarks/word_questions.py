"""How few words must be asked to match the F1 of 4,000 words in random sentences?

python benchmarks/word_questions.py DATA -o runs
"""

import numpy as np
from comparison import parser_for, print_table, simulated, with_interval

from dreamlabel.lab.statistics import cost_to_reach

SETS = ["conll2003_en", "conll2002_es", "jnlpba", "mit_restaurant"]
STRATEGIES = ["doubted-words", "doubted-words:unasked=model", "sesal"]
RANDOM_WORDS, MOST_ASKED, COMPARED_AT = 4000, 1600, 1300
GRID = np.arange(300, MOST_ASKED + 1, 25)


def on_grid(entry, key):
    """(runs, grid): what each run had reached without passing each cost."""
    return np.array(entry[key])[:, np.searchsorted(entry["cost"], GRID, side="right") - 1]


def main():
    parser = parser_for(__doc__, is_parallel=True)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    shared = {"task": "spans", "pool": 3000, "batch": 10, "repeats": options.repeats}

    finals, entries = [], []
    for name in options.sets:
        random = simulated(options, name, ["random"], unit="words", budget=RANDOM_WORDS, **shared)["random"]
        finals.append(100 * np.array(random["runs"])[:, -1])
        entries.append(
            simulated(options, name, options.strategies, unit="asked", budget=MOST_ASKED, **shared)
        )
    target, at = np.mean(finals, axis=0), list(GRID).index(COMPARED_AT)

    each = [f"{final.mean():.1f}" for final in finals]
    rows = [
        [
            f"`random`, {RANDOM_WORDS:,} words",
            *each,
            f"{target.mean():.1f}",
            "",
            f"{RANDOM_WORDS:,}",
            f"{RANDOM_WORDS:,}",
        ]
    ]
    for strategy in options.strategies:
        scores = 100 * np.array([on_grid(entry[strategy], "runs") for entry in entries])  # (sets, runs, grid)
        shown = np.mean([on_grid(entry[strategy], "shown") for entry in entries], axis=(0, 1))
        asked = cost_to_reach(GRID, scores.mean(axis=(0, 1)), target.mean())
        to_match = (
            [f"over {MOST_ASKED:,}", ""]
            if asked is None
            else [f"{asked:,.0f}", f"{np.interp(asked, GRID, shown):,.0f}"]
        )
        each = [f"{score:.1f}" for score in (*scores[:, :, at].mean(axis=1), scores[:, :, at].mean())]
        rows.append([f"`{strategy}`", *each, with_interval(scores[:, :, at].mean(axis=0), target), *to_match])
    header = [f"F1 at {COMPARED_AT:,} words asked", *options.sets, "mean", "against random"]
    print_table([*header, "words asked to match it", "words shown by then"], rows)


if __name__ == "__main__":
    main()
