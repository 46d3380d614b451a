"""The settings that can change while a project is under way."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.settings import aim, share
from dreamlabel.loop.quality.stopping import StopRules
from dreamlabel.project.columns import set_shown
from dreamlabel.project.focus import read_focus, set_find, set_only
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
    recall: float | None
    find: str | None  # the label that the questions look for
    precision: float | None  # texts that are sure at this precision are not asked
    only: str | None  # the import, or COLUMN=VALUE, to which questions are limited
    show: list[str]  # the columns on the card


def stop_rules(store: Store) -> StopRules:
    rules = StopRules(**store.settings.stop or {})
    return rules if rules.recall is None or read_focus(store).find else replace(rules, recall=None)


def read_preferences(store: Store) -> Preferences:
    settings = store.settings
    overlap = kept["share"] if (kept := settings.overlap) else 0.0
    doubted_words = bool(settings.doubted_words) if _may_ask_words(store) else None
    focus = read_focus(store)
    aims: dict[str, Any] = {
        "find": focus.find,
        "precision": focus.precision,
        "only": focus.only and focus.only.name,
        "show": settings.show or [],
    }
    return Preferences(settings.audit, overlap, doubted_words, **asdict(stop_rules(store)), **aims)


def configure(store: Store, changes: dict[str, Any]) -> None:
    """All of the changes, or none."""
    settings = store.settings
    if not changes:
        return
    with store.transaction():
        now, rules = asdict(read_preferences(store)), stop_rules(store)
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
            elif name == "find":
                set_find(store, value)
            elif name == "only":
                set_only(store, value)
            elif name == "show":
                set_shown(store, value)
            elif name == "precision":
                settings.precision = None if value is None else aim(name, value)
            elif name != "doubted_words":
                rules = replace(rules, **{name: value})
            elif value is not now[name]:
                _check_doubted_words(store, value)
                settings.doubted_words = value
        focus = read_focus(store)
        if focus.find is None and changes.get("recall") is not None:
            raise DreamlabelError("a recall is that of the label to find. Name one with --find.")
        if focus.find is not None and focus.precision is not None:
            raise DreamlabelError(
                "questions either look for a label or go to the texts that are not sure. "
                "Turn one off, with --find '' or --precision 0."
            )
        settings.stop = asdict(rules if focus.find else replace(rules, recall=None))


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
