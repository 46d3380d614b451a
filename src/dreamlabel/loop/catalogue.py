"""The strategies, by name. A function's keyword-only arguments are the strategy's parameters."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dreamlabel.core.tasks import TASKS
from dreamlabel.policies.dreaming import Dreamer
from dreamlabel.policies.policy import Policy
from dreamlabel.strategies import baselines, coverage, uncertainty
from dreamlabel.strategies.selection import ByScore, BySelector, Strategy

EVERY_TASK = tuple(TASKS)
SEQUENCE_TASKS = tuple(name for name, task in TASKS.items() if task.by_word)
DEFAULT_STRATEGY = "dream"


def dream() -> Strategy:
    """A policy that starts as coverage and adapts to your texts between answers."""
    return Dreamer()


def dream_frozen() -> Strategy:
    """The policy that dream starts from, with dreams off."""
    return Policy()


@dataclass(frozen=True)
class Entry:
    function: Callable[..., Any]
    wrap: Callable[[Any], Strategy]  # makes the strategy from the function, its parameters filled in
    tasks: tuple[str, ...] = EVERY_TASK
    waits_for_model: bool = True  # whether questions are random until the answers make a model
    needs: frozenset[str] = frozenset()  # of what a student offers
    presets: Mapping[str, Any] = field(default_factory=dict)  # parameters that the name implies
    about: str = ""  # a summary, where the function's own does not tell it all

    @property
    def summary(self) -> str:
        return self.about or " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        found = inspect.signature(self.function).parameters
        return {
            name: parameter for name, parameter in found.items() if parameter.kind is parameter.KEYWORD_ONLY
        }


def _call(build: Callable[[], Strategy]) -> Strategy:
    return build()


STRATEGIES: dict[str, Entry] = {
    "dream": Entry(dream, _call, waits_for_model=False),
    "dream-frozen": Entry(dream_frozen, _call, waits_for_model=False),
    "coverage": Entry(coverage.coverage, BySelector, waits_for_model=False),
    "random": Entry(baselines.random, BySelector, waits_for_model=False),
    "margin": Entry(uncertainty.margin, ByScore),
    "entropy": Entry(uncertainty.entropy, ByScore),
    "normalised-confidence": Entry(uncertainty.normalised_confidence, ByScore),
    "fusal": Entry(
        uncertainty.normalised_confidence,
        ByScore,
        SEQUENCE_TASKS,
        about="Normalised confidence, with every word of the passage asked.",
    ),
    "sesal": Entry(
        uncertainty.normalised_confidence,
        ByScore,
        SEQUENCE_TASKS,
        presets={"threshold": 0.99},
        about="Normalised confidence, asking only the words whose confidence is below 0.99.",
    ),
    "doubted-words": Entry(
        coverage.coverage,
        BySelector,
        SEQUENCE_TASKS,
        waits_for_model=False,
        presets={"threshold": 0.9},
        about="Coverage, asking only the words whose confidence is below 0.9.",
    ),
}
