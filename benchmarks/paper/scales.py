"""How much work the experiments of Vu et al. 2019 do: as much as they did, or less."""

from dataclasses import asdict, dataclass, replace

WHOLE = 10**9


@dataclass(frozen=True)
class Effort:
    """The last three are for training policies on the source."""

    repeats: int
    budget: int
    batch: int
    pool: int
    test: int
    words: int
    dream_episodes: int
    dream_length: int
    source_pool: int
    source_episodes: int
    source_budget: int


MEANINGS = {
    "repeats": "paired runs",
    "budget": "queries",
    "batch": "queries between refits",
    "pool": "items in the pool",
    "test": "test items",
    "words": "words read of a document",
    "dream_episodes": "episodes in a dream",
    "dream_length": "steps in each",
    "source_pool": "source items",
    "source_episodes": "source episodes",
    "source_budget": "queries in each",
}

DOCUMENTS = Effort(20, 100, 1, WHOLE, WHOLE, 1000, 5, 10, WHOLE, 100, 100)
TAGGING = replace(DOCUMENTS, budget=200, words=WHOLE, source_budget=200)

# For documents, and for tagging.
SCALES = {
    "paper": (DOCUMENTS, TAGGING),
    "reduced": (
        Effort(10, 100, 5, 600, 400, 200, 2, 5, 1000, 12, 100),
        Effort(5, 150, 5, 800, 500, WHOLE, 2, 5, 1200, 8, 100),
    ),
    "small": (
        Effort(6, 50, 1, 300, 300, 150, 1, 5, 500, 5, 50),
        Effort(5, 80, 5, 500, 300, WHOLE, 1, 5, 600, 4, 50),
    ),
    "smoke": (
        Effort(2, 6, 3, 30, 20, 20, 1, 1, 30, 1, 2),
        Effort(2, 20, 10, 30, 20, WHOLE, 1, 1, 30, 1, 2),
    ),
}


def departures(effort, is_tagging):
    """From the paper's scale, in a sentence."""
    paper = asdict(TAGGING if is_tagging else DOCUMENTS)
    changes = [
        f"{MEANINGS[key]} {value:,} (paper: {'all' if paper[key] == WHOLE else f'{paper[key]:,}'})"
        for key, value in asdict(effort).items()
        if value != paper[key]
    ]
    return f"Departures of scale: {'; '.join(changes) or 'none'}."
