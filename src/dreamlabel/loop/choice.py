"""From `name:key=value:key=value` to a strategy that is ready to use."""

import re
from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter
from os import PathLike, fspath
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.tasks import Task
from dreamlabel.loop.catalogue import ALIASES, STRATEGIES, StrategyKind, kind_of, plug_in_names
from dreamlabel.loop.plug_ins import spelt_plainly
from dreamlabel.loop.word_questions import WordRule
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.selection import ByScore, Score, Strategy
from dreamlabel.students.catalogue import StudentKind

_COST = Literal["items", "words", "asked"]
_SETTING = re.compile(r"\s*[A-Za-z_-]+\s*=[^/\\]*")  # with a slash after it, it is part of a path

PolicySource = StoredPolicy | str | PathLike[str]


@dataclass(frozen=True)
class Choice:
    name: str
    strategy: Strategy
    waits_for_model: bool
    word_rule: WordRule = field(default_factory=WordRule)
    cost: str | None = None
    weighs_words: bool = False  # whether a count of words stands in for the time that a question takes
    hunts: bool = False


def choose_strategy(
    wanted: str | Score, task: Task, student: StudentKind, policy: PolicySource | None = None
) -> Choice:
    """`wanted` is a name with parameters, or the user's own score function.

    `policy` stands in for the file that a learned strategy names: a project keeps its own copy.
    """
    if callable(wanted):
        _refuse_policy("a score function", policy)
        return Choice(getattr(wanted, "__name__", "custom"), ByScore(wanted), waits_for_model=False)
    name, *settings = split_settings(str(wanted).strip())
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
    given = dict(entry.presets) | typed_settings(name, settings, types) | resolved
    if name == "fusal" and (given.get("threshold") == "auto" or given.get("threshold", 2) <= 1):
        raise DreamlabelError("fusal asks every word, so it takes no threshold. Use sesal.")
    if "threshold" not in given and (idle := given.keys() & WordRule.model_fields):
        raise DreamlabelError(
            f"{min(idle)} does nothing without a threshold. Add one: {wanted}:threshold=0.9."
        )

    for key in parameters.keys() - given:
        if parameters[key].default is Parameter.empty:
            raise DreamlabelError(f"the strategy {name} needs its parameter {key}: {name}:{key}=VALUE.")

    own = {key: value for key, value in given.items() if key in parameters}
    rule = WordRule(**{key: value for key, value in given.items() if key in WordRule.model_fields})
    function = partial(entry.function, **own)
    if entry.wrap is None:
        strategy = _learned(function, task, policy, own)
    else:
        _refuse_policy(f"the strategy {name}", policy)
        strategy = entry.wrap(function)
    cost = given.get("cost")
    weighs_words = cost != "items" if cost else task.by_word and entry.weighs_length
    return Choice(name, strategy, entry.waits_for_model, rule, cost, weighs_words, entry.hunts)


def settles_words(wanted: str) -> bool:
    """Whether a strategy's name or parameters already say which words it asks."""
    name, *settings = split_settings(wanted)
    name = canonical(name)
    return name == "fusal" or "threshold" in {*kind_of(name).presets, *map(_key, settings)}


def strategy_name(wanted: str) -> str:
    """Without its parameters."""
    return canonical(wanted.partition(":")[0])


def split_policy(
    strategy: str, policy: str | PathLike[str] | None = None
) -> tuple[str, str | PathLike[str] | None]:
    """Take `policy=` out of a strategy, for a caller that keeps a copy of its own."""
    name, *settings = split_settings(strategy)
    named = [setting for setting in settings if setting.partition("=")[0].strip() == "policy"]
    sources = [setting.partition("=")[2].strip() for setting in named]
    if len(sources) + (policy is not None) > 1:
        raise DreamlabelError("the policy is named twice. Name it once.")
    rest = (setting for setting in settings if setting not in named)
    return ":".join([name, *rest]), sources[0] if sources else policy


def split_settings(wanted: str) -> list[str]:
    """The name, then each key=value. The file after `policy=` may hold colons."""
    parts: list[str] = []
    for piece in wanted.split(":"):
        if parts[1:] and _key(parts[-1]) == "policy" and not _is_setting(piece):
            parts[-1] += f":{piece}"
        else:
            parts.append(piece)
    return parts


def typed_settings(name: str, settings: list[str], types: dict[str, Any]) -> dict[str, Any]:
    typed = dict(_parameter(name, setting, types) for setting in settings)
    if len(typed) < len(settings):
        raise DreamlabelError(f"{shorten(':'.join([name, *settings]))} sets a parameter twice.")
    return typed


def canonical(name: str) -> str:
    name = spelt_plainly(name)
    return ALIASES.get(name, name)


def _key(setting: str) -> str:
    return setting.partition("=")[0].strip().replace("-", "_")


def _is_setting(piece: str) -> bool:
    return bool(_SETTING.fullmatch(piece)) or _key(piece) == "policy"


def _learned(build: Any, task: Task, policy: PolicySource | None, own: dict[str, Any]) -> Strategy:
    if policy is not None and "policy" in own:
        raise DreamlabelError("the policy is named twice. Name it once.")
    if isinstance(policy, str | PathLike):
        return build(task, None, policy=fspath(policy))
    if not isinstance(policy, StoredPolicy | None):
        raise DreamlabelError(f"policy must be a file's name or a StoredPolicy, not {shorten(policy)}.")
    return build(task, policy)


def _refuse_policy(rule: str, policy: PolicySource | None) -> None:
    if policy is not None:
        raise DreamlabelError(f"{rule} is a fixed rule, so it takes no policy.")


def _fits(entry: StrategyKind, task: Task, student: StudentKind) -> bool:
    return task.name in entry.tasks and entry.needs <= student.offers


def _fitting_base(
    name: str, entry: StrategyKind, settings: list[str], task: Task, student: StudentKind
) -> str:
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


def _fitting_entry(name: str, task: Task, student: StudentKind) -> StrategyKind:
    fitting = [known for known, entry in STRATEGIES.items() if _fits(entry, task, student)]
    if name not in STRATEGIES and name not in (plug_ins := plug_in_names()):
        problem = unknown("strategy", name, plug_ins + fitting)
        raise DreamlabelError(f"{problem} If it comes from another package, install that.")
    entry = kind_of(name)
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
    key, value = _key(setting), setting.partition("=")[2].strip()
    if key not in types:
        raise unknown(f"parameter of {name}", key, types)
    try:
        return key, TypeAdapter(types[key]).validate_python(value)
    except ValidationError as error:
        wanted = ", or ".join(problem["msg"].removeprefix("Input ") for problem in error.errors())
        raise DreamlabelError(f"{key} of {name} is {shorten(value)}, but {wanted}.") from None
