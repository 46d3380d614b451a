"""What the defaults save, and why. No policy for documents is judged on a set like its sources.

python benchmarks/defaults.py DATA -o runs documents peers names dreams entities
"""

import numpy as np
from comparison import areas, parser_for, print_table, simulated, with_interval
from families import policy_for
from peers import LIBRARIES, PLAIN, Peers

from dreamlabel.lab.plots import Line, curves_figure
from dreamlabel.lab.statistics import cost_to_reach

DOCUMENT_SETS = [
    *("ag_news", "trec", "subj", "banking77", "sms_spam", "tweeteval_emotion"),
    *("amazon_electronics", "amazon_instruments", "umsab_es", "umsab_pt"),
]
ABLATION_SETS = ["ag_news", "trec", "sms_spam"]
ENTITY_SETS = ["conll2003_en", "conll2002_es", "jnlpba", "wnut17", "mit_restaurant"]
DOCUMENTS = {"task": "classify", "unit": "items", "budget": 100, "batch": 5, "pool": 2000, "repeats": 6}
ENTITIES = {"task": "spans", "unit": "words", "budget": 4000, "batch": 10, "pool": 3000, "repeats": 5}
SCREENING, ABLATION = {"repeats": 1}, {"repeats": 12}
RANDOM_QUESTIONS, BASELINE = "dreamlabel, asking at random", "logistic regression, random labels"
TRIES = [
    "goal=accuracy",
    "goal=accuracy:annotator=sampled:reward=end",
    "goal=accuracy:annotator=drawn:origin=now",
]


class Results:
    """Each strategy's entries, one for each set."""

    def __init__(self, options, strategies, settings, sets=None, **more):
        kind = "documents" if settings["task"] == "classify" else "sequences"
        self.sets = options.sets or sets or (DOCUMENT_SETS if kind == "documents" else ENTITY_SETS)
        self.entries = {strategy: [] for strategy in strategies}
        for name in self.sets:
            full = [
                f"{each}:policy={policy_for(options, kind, name)}"
                if each.startswith("dream") and "policy=" not in each
                else each
                for each in strategies
            ]
            for strategy, entry in zip(
                strategies, simulated(options, name, full, **settings, **more).values(), strict=True
            ):
                self.entries[strategy].append(entry)

    def areas(self, strategy):
        """(sets, runs)."""
        return np.array([areas(entry) for entry in self.entries[strategy]])

    def over(self, ours, theirs):
        return with_interval(self.areas(ours).mean(axis=0), self.areas(theirs).mean(axis=0))

    def curve(self, strategy):
        """Costs and scores, averaged over the sets and runs. It starts where every set's has begun."""
        entries = self.entries[strategy]
        cost = max((entry["cost"] for entry in entries), key=lambda cost: cost[0])
        return cost, 100 * np.mean(
            [np.interp(cost, entry["cost"], entry["mean"]) for entry in entries], axis=0
        )

    def to_match(self, strategy, other):
        cost = cost_to_reach(*self.curve(strategy), self.curve(other)[1][-1])
        return "never" if cost is None else f"{cost:,}"

    def plot(self, names, file):
        """Each run's curve is its mean over the sets."""
        lines = {
            name: Line(self.curve(each)[0], np.mean([entry["runs"] for entry in self.entries[each]], axis=0))
            for each, name in names.items()
        }
        figure = curves_figure(lines, "labels", f"accuracy, mean of {len(self.sets)} sets", BASELINE)
        figure.savefig(file, dpi=100)

    def print_by_set(self, strategies):
        rows = []
        for at, name in enumerate(self.sets):
            random = self.areas("random")[at]
            rows.append(
                [
                    name,
                    f"{random.mean():.1f}",
                    *(with_interval(self.areas(each)[at], random) for each in strategies),
                ]
            )
        rows.append(
            [
                "mean",
                f"{self.areas('random').mean():.1f}",
                *(self.over(each, "random") for each in strategies),
            ]
        )
        print_table(["set", "area of `random`", *(f"`{each}`" for each in strategies)], rows)

    def print_summary(self, matched):
        rows = [
            [
                f"`{each}`",
                f"{self.areas(each).mean():.1f}",
                f"{self.curve(each)[1][-1]:.1f}",
                *(self.to_match(each, other) for other in matched),
                "" if each == "dream" else self.over("dream", each),
            ]
            for each in self.entries
        ]
        print_table(
            ["strategy", "area", "final", *(f"to match `{other}`" for other in matched), "`dream` over it"],
            rows,
        )


def documents(options):
    ours = ["margin", "coverage", "dream-frozen", "dream"]
    results = Results(options, ["random", *ours], DOCUMENTS)
    results.print_by_set(ours)
    results.entries |= Results(options, [PLAIN], DOCUMENTS, peers=Peers()).entries
    results.print_summary([PLAIN, "random"])


def peers(options):
    """Each library's strategies are screened in a few runs, and its best one is then run in full."""
    named = {library: [f"{library} {name}" for name in own] for library, own in LIBRARIES.items()}
    every = [PLAIN, *(name for names in named.values() for name in names)]
    screened = Results(options, every, DOCUMENTS | SCREENING, peers=Peers())
    print_table(["screened", "area"], [[name, f"{screened.areas(name).mean():.1f}"] for name in every])
    best = [max(names, key=lambda name: screened.areas(name).mean()) for names in named.values()]
    results = Results(options, [PLAIN, *best], DOCUMENTS, peers=Peers())
    results.entries |= Results(options, ["dream"], DOCUMENTS).entries
    results.print_summary([PLAIN])
    rows = [
        [name, *(with_interval(results.areas("dream")[at], results.areas(peer)[at]) for peer in best)]
        for at, name in enumerate(results.sets)
    ]
    print_table(["`dream` over", *best], rows)
    results.entries |= Results(options, ["random"], DOCUMENTS).entries
    names = {"dream": "dreamlabel", "random": RANDOM_QUESTIONS} | {
        peer: peer.replace(" ", ", ") for peer in best
    }
    results.plot(names | {PLAIN: BASELINE}, options.output / "curves.png")


def names(options):
    """Accuracy at 30 answers with the true names, with misleading ones, and with none."""
    finals = {}
    for how in None, "swapped", "coded":
        entries = Results(options, ["dream-frozen"], DOCUMENTS | {"budget": 30}, misnamed=how).entries[
            "dream-frozen"
        ]
        finals[how or "true"] = 100 * np.array([entry["runs"] for entry in entries])[:, :, -1]
    rows = [
        [
            how,
            f"{final.mean():.1f}",
            with_interval(final.mean(axis=0), finals["coded"].mean(axis=0)),
            f"{(final - finals['coded']).mean(axis=1).min():+.1f}",
        ]
        for how, final in finals.items()
    ]
    print_table(["names", "accuracy at 30", "over no names", "on the worst set"], rows)


def dreams(options):
    """Other ways to dream, from the pretrained policy and from random weights."""
    cold, rows = "dream-frozen:policy=random", []
    pairs = {each: (f"dream:{each}", f"dream:{each}:policy=random") for each in TRIES}
    results = Results(
        options,
        ["dream-frozen", cold, *(name for pair in pairs.values() for name in pair)],
        DOCUMENTS | ABLATION,
        ABLATION_SETS,
    )
    gap = results.areas("dream-frozen").mean() - results.areas(cold).mean()
    for each, (warm, dreamt) in pairs.items():
        won = (results.areas(dreamt).mean() - results.areas(cold).mean()) / gap
        rows.append(
            [f"`{each}`", results.over(warm, "dream-frozen"), results.over(dreamt, cold), f"{won:.0%}"]
        )
    print_table(
        [
            "dreams",
            "gain from the pretrained policy",
            "gain from a random one",
            f"of its gap of {results.over('dream-frozen', cold)}",
        ],
        rows,
    )


def entities(options):
    """With the shipped policy, which was pretrained on the last three sets."""
    ours = ["coverage", "dream:policy=shipped"]
    Results(options, ["random", *ours], ENTITIES).print_by_set(ours)


def main():
    parts = {part.__name__: part for part in (documents, peers, names, dreams, entities)}
    parser = parser_for(__doc__, is_parallel=True)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--sets", nargs="+")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
