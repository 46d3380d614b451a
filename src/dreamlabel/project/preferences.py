"""The settings that can change while a project is under way."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.settings import share
from dreamlabel.loop.quality.stopping import StopRules
from dreamlabel.store.store import Store

DOUBTED_WORDS = ":threshold=0.99"  # what `doubted_words` adds to the strategy


@dataclass(frozen=True)
class Preferences:
    audit: float  # the share of questions drawn at random
    overlap: float  # the share of answers on which a colleague is asked too
    doubted_words: bool | None  # None where the task or the strategy leaves no choice
    budget: int | None
    target: float | None
    stable: bool


def stop_rules(store: Store) -> StopRules:
    return StopRules(**store.settings.stop or {})


def read_preferences(store: Store) -> Preferences:
    settings = store.settings
    overlap = kept["share"] if (kept := settings.overlap) else 0.0
    doubted_words = bool(settings.doubted_words) if _may_ask_words(store) else None
    return Preferences(settings.audit, overlap, doubted_words, **asdict(stop_rules(store)))


def configure(store: Store, changes: dict[str, Any]) -> None:
    """All of the changes, or none."""
    settings = store.settings
    with store.transaction():
        now = asdict(read_preferences(store))
        for name, value in changes.items():
            if name not in now:
                raise unknown("setting", name, now)
            if name == "audit":
                settings.audit = share(name, value)
            elif name == "overlap":
                # Answers from before overlap was first asked for are left alone.
                after = earlier["after"] if (earlier := settings.overlap) else store.history.last_seq
                settings.overlap = (
                    {"share": share(name, value), "after": after} if share(name, value) else None
                )
            elif name != "doubted_words":
                settings.stop = asdict(replace(stop_rules(store), **{name: value}))
            elif value is not now[name]:
                _check_doubted_words(store, value)
                settings.doubted_words = value


def _check_doubted_words(store: Store, value: Any) -> None:
    if not store.task.by_word:
        raise DreamlabelError(f"a {store.task.name} question is about a whole text, not about words.")
    if not _may_ask_words(store):
        raise DreamlabelError(f"the strategy {store.settings.strategy} settles which words are asked.")
    if not isinstance(value, bool):
        raise DreamlabelError(f"doubted_words must be True or False, not {shorten(value)}.")


def _may_ask_words(store: Store) -> bool:
    from dreamlabel.loop.choice import settles_words  # loads the learning code

    return store.task.by_word and not settles_words(store.settings.strategy)
