"""From `name:key=value:key=value` to a strategy that is ready to use."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.tasks import Task
from dreamlabel.loop.catalogue import ALIASES, STRATEGIES, Entry
from dreamlabel.loop.word_questions import WordRule
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.selection import ByScore, Score, Strategy
from dreamlabel.students.catalogue import StudentKind

_COST = Literal["items", "words", "asked"]


@dataclass(frozen=True)
class Choice:
    name: str
    strategy: Strategy
    waits_for_model: bool
    word_rule: WordRule = field(default_factory=WordRule)
    cost: str | None = None


def choose_strategy(
    wanted: str | Score, task: Task, student: StudentKind, policy: StoredPolicy | None = None
) -> Choice:
    """`wanted` is a name with parameters, or the user's own score function.

    `policy` stands in for the file that a learned strategy names: a project keeps its own copy.
    """
    if callable(wanted):
        return Choice(getattr(wanted, "__name__", "custom"), ByScore(wanted), waits_for_model=False)
    name, *settings = str(wanted).strip().split(":")
    name = canonical(name)
    entry = _fitting_entry(name, task, student)

    parameters = entry.parameters
    resolved: dict[str, Any] = {}
    if "base" in parameters:
        resolved["base"] = _fitting_base(name, entry, settings, task, student)
        parameters |= STRATEGIES[resolved["base"]].parameters

    types: dict[str, Any] = {key: parameter.annotation for key, parameter in parameters.items()}
    types["cost"] = _COST
    if task.by_word:
        types |= {key: known.rebuild_annotation() for key, known in WordRule.model_fields.items()}
    typed = dict(_parameter(name, setting, types) for setting in settings)
    given = dict(entry.presets) | typed | resolved
    if len(typed) < len(settings):
        raise DreamlabelError(f"the strategy {shorten(wanted)} sets a parameter twice.")
    if name == "fusal" and (given.get("threshold") == "auto" or given.get("threshold", 2) <= 1):
        raise DreamlabelError("fusal asks every word, so it takes no threshold. Use sesal.")
    if "threshold" not in given and (idle := given.keys() & WordRule.model_fields):
        raise DreamlabelError(
            f"{min(idle)} does nothing without a threshold. Add one: {wanted}:threshold=0.9."
        )

    own = {key: value for key, value in given.items() if key in parameters}
    rule = WordRule(**{key: value for key, value in given.items() if key in WordRule.model_fields})
    function = partial(entry.function, **own)
    strategy = function(task, policy) if entry.wrap is None else entry.wrap(function)
    return Choice(name, strategy, entry.waits_for_model, rule, given.get("cost"))


def canonical(name: str) -> str:
    name = name.strip().lower().replace("_", "-").replace("normalized", "normalised")
    return ALIASES.get(name, name)


def _fits(entry: Entry, task: Task, student: StudentKind) -> bool:
    return task.name in entry.tasks and entry.needs <= student.offers


def _fitting_base(name: str, entry: Entry, settings: list[str], task: Task, student: StudentKind) -> str:
    given = {key.strip(): value for key, _, value in (setting.partition("=") for setting in settings)}
    base = canonical(given.get("base", entry.parameters["base"].default))
    fitting = [
        known for known, other in STRATEGIES.items() if other.can_be_base and _fits(other, task, student)
    ]
    if base not in STRATEGIES:
        raise unknown(f"base of {name}", base, fitting)
    if base not in fitting:
        raise DreamlabelError(
            f"the base of {name} must score {task.name} items with the student {student.name}, "
            f"and {base} does not. These do: {', '.join(fitting)}."
        )
    return base


def _fitting_entry(name: str, task: Task, student: StudentKind) -> Entry:
    fitting = [known for known, entry in STRATEGIES.items() if _fits(entry, task, student)]
    if name not in STRATEGIES:
        raise unknown("strategy", name, fitting)
    entry = STRATEGIES[name]
    if task.name not in entry.tasks:
        raise DreamlabelError(
            f"the strategy {name} does not serve {task.name}. These do: {', '.join(fitting)}."
        )
    if lacking := entry.needs - student.offers:
        raise DreamlabelError(
            f"the strategy {name} needs {' and '.join(sorted(lacking))}, which the student {student.name} "
            f"lacks. Use the student {task.default_student}, or one of: {', '.join(fitting)}."
        )
    return entry


def _parameter(name: str, setting: str, types: dict[str, Any]) -> tuple[str, Any]:
    key, _, value = (part.strip() for part in setting.partition("="))
    if key not in types:
        raise unknown(f"parameter of {name}", key, types)
    try:
        return key, TypeAdapter(types[key]).validate_python(value)
    except ValidationError as error:
        wanted = ", or ".join(problem["msg"].removeprefix("Input ") for problem in error.errors())
        raise DreamlabelError(f"{key} of {name} is {shorten(value)}, but {wanted}.") from None
