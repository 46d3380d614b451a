"""The strategies, by name. `name:key=value:key=value` sets a strategy's keyword parameters."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.tasks import TASKS, Task
from dreamlabel.policies.dreaming import Dreamer
from dreamlabel.policies.policy import Policy
from dreamlabel.strategies import baselines, coverage, uncertainty
from dreamlabel.strategies.selection import ByScore, BySelector, Score, Strategy

EVERY_TASK = tuple(TASKS)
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

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())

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
}


@dataclass(frozen=True)
class Choice:
    """A strategy that is ready to use."""

    name: str
    strategy: Strategy
    waits_for_model: bool


def choose_strategy(wanted: str | Score, task: Task) -> Choice:
    """The strategy that a name with parameters, or a user's score function, stands for."""
    if callable(wanted):
        return Choice(getattr(wanted, "__name__", "custom"), ByScore(wanted), waits_for_model=False)
    name, *settings = str(wanted).strip().split(":")
    name = name.lower().replace("_", "-").replace("normalized", "normalised")
    fitting = [known for known, entry in STRATEGIES.items() if task.name in entry.tasks]
    if name not in STRATEGIES:
        raise unknown("strategy", name, fitting)
    if name not in fitting:
        raise DreamlabelError(
            f"the strategy {name} does not serve {task.name}. These do: {', '.join(fitting)}."
        )
    entry = STRATEGIES[name]
    parameters = dict(_parameter(name, entry, setting) for setting in settings)
    return Choice(name, entry.wrap(partial(entry.function, **parameters)), entry.waits_for_model)


def _parameter(name: str, entry: Entry, setting: str) -> tuple[str, Any]:
    key, _, value = setting.partition("=")
    if not entry.parameters:
        raise DreamlabelError(f"the strategy {name} takes no parameters, but was given {shorten(setting)}.")
    if key not in entry.parameters:
        raise unknown(f"parameter of {name}", key, entry.parameters)
    try:
        return key, TypeAdapter(entry.parameters[key].annotation).validate_python(value)
    except ValidationError as error:
        raise DreamlabelError(f"{name}:{setting}: {error.errors()[0]['msg'].lower()}.") from None
