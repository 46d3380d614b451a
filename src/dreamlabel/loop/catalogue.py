"""The strategies, by name. A function's keyword-only arguments are the strategy's parameters."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from dreamlabel.core.tasks import TASKS
from dreamlabel.loop.audit import AUDIT, FIND
from dreamlabel.loop.plug_ins import PlugIn, registered
from dreamlabel.policies import strategies as learned
from dreamlabel.policies.paper.candidates import shortlist
from dreamlabel.strategies import (
    bald,
    baselines,
    committee,
    contrastive,
    coverage,
    density,
    diversity,
    error_reduction,
    model_change,
    uncertainty,
)
from dreamlabel.strategies.selection import ByScore, BySelector, Strategy
from dreamlabel.strategies.view import View
from dreamlabel.students.catalogue import GRADIENTS

EVERY_TASK = tuple(TASKS)
SEQUENCE_TASKS = tuple(name for name, task in TASKS.items() if task.by_word)
DEFAULT_STRATEGY = "dream"


def information_density(
    view: View,
    *,
    base: str = "entropy",
    similarity: density.Similarity = "cosine",
    beta: density.Beta = 1.0,
    **base_parameters: Any,
) -> np.ndarray:
    """Another strategy's score, weighted by how typical of the pool the item is.

    base(x) * (mean similarity of x to the pool)^beta (Settles and Craven 2008).
    """
    return density.weigh(view, STRATEGIES[base].function(view, **base_parameters), similarity, beta)


def keyword_parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    found = inspect.signature(function).parameters
    return {name: parameter for name, parameter in found.items() if parameter.kind is parameter.KEYWORD_ONLY}


@dataclass(frozen=True)
class StrategyKind:
    function: Callable[..., Any]
    # Makes the strategy from the function, its parameters filled in. None for a learned strategy.
    wrap: Callable[[Any], Strategy] | None
    tasks: tuple[str, ...] = EVERY_TASK
    waits_for_model: bool = True  # whether questions are random until the answers make a model
    needs: frozenset[str] = frozenset()  # of what a student offers
    presets: Mapping[str, Any] = field(default_factory=dict)  # parameters that the name implies
    weighs_length: bool = False  # whether it ranks sequences by gain for their length, unbidden
    hunts: bool = False  # whether some questions look for a label that has no example yet
    about: str = ""  # a summary, where the function's own does not tell it all

    @property
    def summary(self) -> str:
        described = inspect.getdoc(inspect.unwrap(self.function)) or "A score from another package."
        return self.about or " ".join(described.split("\n\n")[0].split())

    @property
    def can_be_base(self) -> bool:
        """Whether it is a plain score, on which another strategy can build."""
        return self.wrap is ByScore and not self.presets and "base" not in self.parameters

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return keyword_parameters(self.function)


@cache  # finding one means reading the metadata of every installed package
def _plug_in(name: str) -> StrategyKind:
    return StrategyKind(PlugIn(name), ByScore, waits_for_model=False)


def kind_of(name: str) -> StrategyKind:
    """Any name but a built-in one is taken for a plug-in's.

    A plug-in is a fixed rule for every task, so a project can tell that much without the package.
    """
    return STRATEGIES.get(name) or _plug_in(name)


STRATEGIES: dict[str, StrategyKind] = {
    "dream": StrategyKind(learned.dream, None, waits_for_model=False, weighs_length=True, hunts=True),
    "dream-frozen": StrategyKind(
        learned.dream_frozen, None, waits_for_model=False, weighs_length=True, hunts=True
    ),
    "coverage": StrategyKind(coverage.coverage, BySelector, waits_for_model=False, weighs_length=True),
    "random": StrategyKind(baselines.random, BySelector, waits_for_model=False),
    "jaccard": StrategyKind(baselines.jaccard, ByScore, waits_for_model=False),
    "least-confident": StrategyKind(uncertainty.least_confident, ByScore),
    "margin": StrategyKind(uncertainty.margin, ByScore),
    "entropy": StrategyKind(uncertainty.entropy, ByScore),
    "normalised-confidence": StrategyKind(uncertainty.normalised_confidence, ByScore),
    "token-entropy": StrategyKind(uncertainty.token_entropy, ByScore, SEQUENCE_TASKS),
    "total-token-entropy": StrategyKind(uncertainty.total_token_entropy, ByScore, SEQUENCE_TASKS),
    "sequence-entropy": StrategyKind(
        uncertainty.entropy, ByScore, SEQUENCE_TASKS, about="Entropy over every labelling of the passage."
    ),
    "nbest-entropy": StrategyKind(uncertainty.nbest_entropy, ByScore, ("classify", *SEQUENCE_TASKS)),
    "vote-entropy": StrategyKind(committee.vote_entropy, ByScore),
    "total-vote-entropy": StrategyKind(committee.total_vote_entropy, ByScore, SEQUENCE_TASKS),
    "kl": StrategyKind(committee.kl, ByScore),
    "total-kl": StrategyKind(committee.total_kl, ByScore, SEQUENCE_TASKS),
    "sequence-vote-entropy": StrategyKind(committee.sequence_vote_entropy, ByScore, SEQUENCE_TASKS),
    "sequence-kl": StrategyKind(committee.sequence_kl, ByScore, SEQUENCE_TASKS),
    "gradient-length": StrategyKind(model_change.gradient_length, ByScore, needs=GRADIENTS),
    "error-reduction": StrategyKind(error_reduction.error_reduction, ByScore),
    "log-error-reduction": StrategyKind(error_reduction.log_error_reduction, ByScore),
    "variance-reduction": StrategyKind(model_change.variance_reduction, ByScore, needs=GRADIENTS),
    "fisher": StrategyKind(model_change.fisher, ByScore, needs=GRADIENTS),
    "density": StrategyKind(information_density, ByScore),
    "badge": StrategyKind(diversity.badge, BySelector),
    "core-set": StrategyKind(diversity.core_set, BySelector, waits_for_model=False),
    "typiclust": StrategyKind(diversity.typiclust, BySelector, waits_for_model=False),
    "bald": StrategyKind(bald.bald, ByScore),
    "contrastive": StrategyKind(contrastive.contrastive, ByScore),
    "alil": StrategyKind(learned.alil, None),
    "pal": StrategyKind(learned.pal, None),
    "wake-dream": StrategyKind(learned.wake_dream, None),
    "shortlist": StrategyKind(shortlist, BySelector),
    "fusal": StrategyKind(
        uncertainty.normalised_confidence,
        ByScore,
        SEQUENCE_TASKS,
        about="Normalised confidence, with every word of the passage asked.",
    ),
    "sesal": StrategyKind(
        uncertainty.normalised_confidence,
        ByScore,
        SEQUENCE_TASKS,
        presets={"threshold": 0.99},
        about="Normalised confidence, asking only the words whose confidence is below 0.99.",
    ),
    "doubted-words": StrategyKind(
        coverage.coverage,
        BySelector,
        SEQUENCE_TASKS,
        waits_for_model=False,
        weighs_length=True,
        presets={"threshold": 0.99},
        about="Coverage, asking only the words whose confidence is below 0.99.",
    ),
}

# Other names that the literature and other libraries use.
ALIASES = {
    "breaking-ties": "margin",
    "cal": "contrastive",
    "coreset": "core-set",
    "eer": "error-reduction",
    "egl": "gradient-length",
    "expected-error-reduction": "error-reduction",
    "expected-gradient-length": "gradient-length",
    "information-density": "density",
    "least-confidence": "least-confident",
    "n-best-entropy": "nbest-entropy",
    "qbc": "vote-entropy",
}

# A project records how each answer came about, by a strategy's name or one of these.
_ORIGINS = {AUDIT, FIND, *"edit import late outside overlap read review search settle user".split()}  # noqa: SIM905


def plug_in_names() -> list[str]:
    """Those that installed packages register, without any that is one of our own."""
    return [name for name in registered() if name not in {*STRATEGIES, *ALIASES, *_ORIGINS}]
