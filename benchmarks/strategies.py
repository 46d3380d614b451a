"""Every strategy against random: the area under the learning curve, and the time for a round of questions.

python benchmarks/strategies.py DATA -o runs --task classify
python benchmarks/strategies.py DATA -o runs --task spans
"""

import numpy as np
from comparison import areas, parser_for, print_table, simulated, with_interval

from dreamlabel.loop.catalogue import STRATEGIES

NEED_A_FILE = ("alil", "pal", "wake-dream")  # the paper benchmark pretrains and compares these
PLANS = {
    "classify": (
        ["ag_news", "trec", "subj", "tweeteval_emotion"],
        {"unit": "items", "budget": 100, "batch": 5, "pool": 2000, "repeats": 10},
    ),
    "multilabel": (
        ["mit_restaurant"],
        {"unit": "items", "budget": 100, "batch": 5, "pool": 2000, "repeats": 10},
    ),
    "spans": (
        ["conll2003_en", "jnlpba", "mit_restaurant"],
        {"unit": "words", "budget": 2000, "batch": 10, "pool": 1500, "repeats": 4},
    ),
}


def main():
    parser = parser_for(__doc__, is_parallel=True)
    parser.add_argument("--task", choices=PLANS, required=True)
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--strategies", nargs="+", help="by default all that serve the task")
    parser.add_argument("--repeats", type=int)
    options = parser.parse_args()
    sets, settings = PLANS[options.task]
    sets, settings = options.sets or sets, settings | {"repeats": options.repeats or settings["repeats"]}
    serving = [name for name, entry in STRATEGIES.items() if options.task in entry.tasks]
    names = options.strategies or [name for name in serving if name not in NEED_A_FILE]
    names = list(dict.fromkeys(["random", *names]))

    results = [simulated(options, name, names, task=options.task, **settings) for name in sets]
    area = {name: np.array([areas(result[name]) for result in results]) for name in names}  # (sets, runs)
    rows = []
    for name in sorted(names, key=lambda name: -area[name].mean()):
        entries = [result[name] for result in results]
        ours, random = ([*runs, runs.mean(axis=0)] for runs in (area[name], area["random"]))
        cells = (
            [f"area {runs.mean():.1f}" for runs in ours]
            if name == "random"
            else map(with_interval, ours, random)
        )
        final = 100 * np.mean([entry["final"] for entry in entries])
        items = np.mean([np.array(entry["items"])[:, -1] for entry in entries])
        milliseconds = 1000 * np.mean([entry["seconds_per_query"] for entry in entries])
        rows.append([f"`{name}`", *cells, f"{final:.1f}", f"{items:.0f}", f"{milliseconds:.1f}"])
    print_table(["strategy", *sets, "mean", "final", "items", "ms a query"], rows)


if __name__ == "__main__":
    main()
