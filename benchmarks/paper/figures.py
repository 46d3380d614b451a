"""The experiments of Vu et al. 2019: the targets and arms of each, and what is claimed of them."""

from itertools import combinations
from typing import NamedTuple

from benchmarks.paper.claims import (
    ABOVE,
    BELOW,
    LEVEL,
    NOT_ABOVE,
    NOT_BELOW,
    Check,
    Claim,
    area_by_words,
    beats,
    compared,
    early,
    final,
    late,
    some_differ,
)


class Target(NamedTuple):
    title: str
    name: str
    source: str
    is_tagging: bool = False
    scheme: str = "bio"
    test: str = "test"
    width: int = 40  # of the word vectors; the source's is always 40
    is_warm: bool = False  # whether the student has learnt the whole source


class Panel(NamedTuple):
    target: Target
    arms: dict[str, str]  # `Bench` fills in the {fields} of these strategies


class Experiment(NamedTuple):
    title: str
    panels: list[Panel]
    claims: list[Claim]
    shows_lengths: bool = False


DOCUMENTS = [
    Target("electronics to instruments", "amazon_instruments", "amazon_electronics"),
    Target("books to films", "movie_reviews", "amazon_books"),
    Target("English to Spanish tweets", "umsab_es", "umsab_en"),
    Target("English to Portuguese tweets", "umsab_pt", "umsab_en"),
]
_LANGUAGES = {"German": "conll2003_de", "Spanish": "conll2002_es", "Dutch": "conll2002_nl"}
NEWS = {
    (language, scheme): Target(f"{language} ({scheme.upper()})", name, "conll2003_en", True, scheme, "dev")
    for scheme in ("io", "bio")
    for language, name in _LANGUAGES.items()
}
SPANISH = NEWS["Spanish", "bio"]
BIOMEDICAL = Target("news to biomedical", "jnlpba", "conll2003_en", is_tagging=True, width=200)

RIVALS = ["random", "diversity", "uncertainty", "PAL", "ALIL"]
CONTROL, ALIL_ON_SHORTLIST, PAL_ON_SHORTLIST = "shortlist", "ALIL on shortlist", "PAL on shortlist"


def dreaming(effort, target, policy="{alil}", **changes):
    """The cycles are as many as the budget holds."""
    settings = {"episodes": effort.dream_episodes, "wake_length": 10 if target.is_tagging else 5} | changes
    settings |= {"dream_length": effort.dream_length, "cycles": -(-effort.budget // settings["wake_length"])}
    return f"wake-dream:policy={policy}" + "".join(
        f":{key}={value}" for key, value in sorted(settings.items())
    )


def methods(effort, target, *only):
    """ALIL and PAL draw from the whole pool as published, and again from dreaming's shortlist."""
    arms = {
        "random": "random",
        "dreaming": dreaming(effort, target),
        "uncertainty": "total-token-entropy" if target.is_tagging else "entropy",
        "ALIL": "alil:policy={alil}:wake=random:candidates=5",
        "PAL": "pal:policy={pal}",
        "diversity": "jaccard",
        "margin": "margin",
        CONTROL: "shortlist",
        ALIL_ON_SHORTLIST: "alil:policy={alil}",
        PAL_ON_SHORTLIST: "pal:policy={pal}:wake=uncertainty",
    }
    return {name: arms[name] for name in only or arms}


CONTROLS = [
    Claim("Control: dreaming beats a random pick from its shortlist", beats("dreaming", [CONTROL])),
    Claim(
        "Control: dreaming beats ALIL and PAL on its shortlist",
        beats("dreaming", [ALIL_ON_SHORTLIST, PAL_ON_SHORTLIST]),
    ),
    Claim("Control: dreaming beats margin", beats("dreaming", ["margin"])),
    Claim("Control: dreaming beats random for the same words", beats("dreaming", ["random"], area_by_words)),
]
BEST = Claim("Dreaming is best", beats("dreaming", RIVALS))


def _learned_less(rival):
    return [("ALIL", rival), ("PAL", rival)]


def figure2(effort, _):
    claims = [
        BEST,
        Claim("Dreaming is level with ALIL early", compared([("dreaming", "ALIL")], LEVEL, early)),
        Claim("Dreaming is ahead of ALIL later", beats("dreaming", ["ALIL"], late)),
    ]
    panels = [Panel(target, methods(effort, target)) for target in DOCUMENTS]
    return Experiment("Figure 2: documents, across domains and languages", panels, claims + CONTROLS)


def figure3(_, effort):
    claims = [
        BEST._replace(text="With IO, dreaming is best", panels="(IO)"),
        Claim(
            "With IO, ALIL and PAL equal or beat uncertainty",
            compared(_learned_less("uncertainty"), NOT_BELOW),
            panels="(IO)",
        ),
        Claim("Diversity is poor: no better than random", compared([("diversity", "random")], NOT_ABOVE)),
        Claim(
            "With BIO, ALIL and PAL fall to random", compared(_learned_less("random"), LEVEL), panels="(BIO)"
        ),
        Claim("With BIO, dreaming beats uncertainty", beats("dreaming", ["uncertainty"]), panels="(BIO)"),
    ]
    panels = [Panel(target, methods(effort, target)) for target in NEWS.values()]
    return Experiment("Figure 3: entities, from English to other languages", panels, claims + CONTROLS)


def spanish(_, effort):
    claims = [
        Claim("Dreaming beats random", beats("dreaming", ["random"])),
        Claim("Dreaming beats ALIL", beats("dreaming", ["ALIL"])),
        Claim("With BIO, ALIL falls to random", compared([("ALIL", "random")], LEVEL)),
        Claim("With BIO, dreaming beats uncertainty", beats("dreaming", ["uncertainty"])),
        CONTROLS[0],
        CONTROLS[-1],
    ]
    panel = Panel(SPANISH, methods(effort, SPANISH, "random", "dreaming", "uncertainty", "ALIL", CONTROL))
    return Experiment("One panel of figure 3: Spanish entities as BIO", [panel], claims)


def figure4(_, effort):
    claims = [
        BEST,
        Claim("ALIL and PAL are near random", compared(_learned_less("random"), LEVEL)),
        Claim("ALIL and PAL are below uncertainty", compared(_learned_less("uncertainty"), BELOW)),
    ]
    panel = Panel(BIOMEDICAL, methods(effort, BIOMEDICAL))
    return Experiment("Figure 4: from news to biomedical entities", [panel], claims + CONTROLS)


def figure5(_, effort):
    usual = effort.dream_episodes
    settings = [(10, usual), (5, usual), (20, usual), (10, 2 * usual), (10, -(-usual // 2))]
    arms = {
        f"wake {length}, episodes {episodes}": dreaming(
            effort, SPANISH, wake_length=length, episodes=episodes
        )
        for length, episodes in settings
    }
    pairs = list(combinations(arms, 2))
    claims = [
        Claim("The settings differ early", compared(pairs, LEVEL, early), some_differ),
        Claim("The settings are level later", compared(pairs, LEVEL, late)),
    ]
    panel = Panel(SPANISH, methods(effort, SPANISH, "random", "margin", CONTROL) | arms)
    return Experiment("Figure 5: the wake length and the number of episodes", [panel], claims)


def figure6(_, effort):
    usual = "wake uncertainty, dream random"
    arms = {
        usual: dreaming(effort, SPANISH),
        "wake random": dreaming(effort, SPANISH, wake="random"),
        "wake diverse": dreaming(effort, SPANISH, wake="diverse"),
        "dream certainty": dreaming(effort, SPANISH, dream="certainty"),
        "dream mixed": dreaming(effort, SPANISH, dream="mixed"),
    }
    over_certainty = [(usual, "dream certainty"), ("dream mixed", "dream certainty")]
    claims = [
        Claim("Waking by uncertainty beats waking at random", beats(usual, ["wake random"])),
        Claim("Random and mixed dreams beat certain ones late", compared(over_certainty, ABOVE, late)),
    ]
    panel = Panel(SPANISH, methods(effort, SPANISH, "random", "margin", CONTROL) | arms)
    return Experiment("Figure 6: the wake and dream modes", [panel], claims)


def table2(effort, _):
    cold = "dreaming, cold policy"
    targets = [
        target._replace(title=f"{target.title}, {'warm' if is_warm else 'cold'} student", is_warm=is_warm)
        for is_warm in (False, True)
        for target in DOCUMENTS
    ]
    names = "random", "dreaming", "ALIL", "margin", CONTROL, ALIL_ON_SHORTLIST
    panels = [
        Panel(target, methods(effort, target, *names) | {cold: dreaming(effort, target, policy="random")})
        for target in targets
    ]
    claims = [
        Claim("Dreaming from a warm policy ends above ALIL", beats("dreaming", ["ALIL"], final)),
        Claim(
            "Dreaming from a cold policy ends last",
            compared([(cold, "ALIL"), (cold, "dreaming")], BELOW, final),
        ),
        Claim(
            "Control: dreaming ends above a random pick from its shortlist",
            beats("dreaming", [CONTROL], final),
        ),
    ]
    return Experiment("Table 2: cold and warm policies and students", panels, claims)


def lengths(_, effort):
    def words(arms, name, queries=slice(None)):
        return arms[name].lengths[:, queries].mean(axis=1)

    def one(name, values, expected):
        return lambda arms: [Check(name, values(arms), expected)]

    first, last = slice(20), slice(-10, None)
    claims = [
        Claim("Random takes 25 to 27 words", one("mean", lambda arms: words(arms, "random"), (24.5, 27.5))),
        Claim(
            "Uncertainty takes over 100 words at first",
            one("first 20", lambda arms: words(arms, "uncertainty", first), (100, ABOVE[1])),
        ),
        Claim(
            "Uncertainty's sentences get shorter",
            one(
                "first 20 − last 10",
                lambda arms: words(arms, "uncertainty", first) - words(arms, "uncertainty", last),
                ABOVE,
            ),
        ),
        Claim(
            "Dreaming takes 55 to 78 words", one("mean", lambda arms: words(arms, "dreaming"), (54.5, 78.5))
        ),
        Claim(
            "Control: dreaming buys at least twice random's words",
            one("ratio", lambda arms: words(arms, "dreaming") / words(arms, "random"), (2, ABOVE[1])),
        ),
    ]
    panel = Panel(
        BIOMEDICAL, methods(effort, BIOMEDICAL, "random", "dreaming", "uncertainty", "margin", CONTROL)
    )
    return Experiment("The length of the sentences asked", [panel], claims, shows_lengths=True)


EXPERIMENTS = {
    build.__name__: build for build in (figure2, figure3, spanish, figure4, figure5, figure6, table2, lengths)
}
