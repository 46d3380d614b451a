"""A project's settings, and the little state that outlives a process."""

import json
from hashlib import sha256
from typing import Any, Generic, TypedDict, TypeVar

from dreamlabel.core.labels import LabelSet
from dreamlabel.store.database import Database

T = TypeVar("T")
_CHOSEN = (
    *("labels", "descriptions", "annotators", "encoder", "audit", "overlap", "doubted_words", "stop"),
    *("find", "only", "precision", "guessed", "show", "guidelines"),
)


class Overlap(TypedDict):
    share: float
    after: int  # answers up to this seq get no second opinion


class Find(TypedDict):
    label: str  # as it was then called
    after: int  # the seq at which the search began, or was last limited to other texts
    time: float  # of the same


class EarlierModel(TypedDict):
    source: str
    labels: list[str]


class PolicyState(TypedDict):
    source: str
    record: dict[str, Any]
    version: int


class Setting(Generic[T]):
    """Always read from the file, since another process may have changed it. None if it was never set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, settings: "Settings", owner: type) -> T:
        stored = settings.database.value("SELECT value FROM settings WHERE name = ?", self._name)
        return settings.database.parsed(stored)

    def __set__(self, settings: "Settings", value: T) -> None:
        settings.database.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", self._name, json.dumps(value))


class Settings:
    task = Setting[str]()
    seed = Setting[int]()
    nonce = Setting[str]()
    labels = Setting[list[str]]()
    descriptions = Setting[dict[str, str]]()  # of the labels that have one
    labels_declared = Setting[bool]()
    encoder = Setting[str | None]()
    revision = Setting[str | None]()  # the encoder's
    encoded = Setting[bool | None]()  # whether every text is in the cache
    student = Setting[str]()
    strategy = Setting[str]()
    model = Setting[EarlierModel | None]()
    policy = Setting[PolicyState | None]()
    audit = Setting[float]()
    overlap = Setting[Overlap | None]()
    doubted_words = Setting[bool | None]()
    stop = Setting[dict[str, Any] | None]()  # StopRules
    find = Setting[Find | None]()
    only = Setting[dict[str, Any] | None]()  # the Subset to which questions are limited
    precision = Setting[float | None]()  # texts that are sure at this precision are not asked
    guidelines = Setting[str | None]()  # how to label, for people and for a language model
    show = Setting[list[str] | None]()  # the columns on the card
    layouts = Setting[dict[str, dict[str, Any]] | None]()  # how each import, by its number, was read
    added_labels = Setting[list[tuple[str, int]] | None]()  # with the seq of the last answer before each
    guessed = Setting[int | None]()  # it rises when the guesses have changed
    miscounted = Setting[bool | None]()  # format 1 counted the answers that went with a removed label
    annotators = Setting[list[str] | None]()
    assessed = Setting[dict[str, Any] | None]()  # all that the next three depend on
    assessment = Setting[dict[str, Any] | None]()
    findings = Setting[dict[str, Any] | None]()
    suspects = Setting[list[tuple[int, int, Any]] | None]()

    def __init__(self, database: Database) -> None:
        self.database = database

    def project_key(self) -> str:
        """Tells this project from one of the same name, from a copy, and from one made in its place."""
        return sha256(ascii((self.database.path.resolve(), self.nonce)).encode()).hexdigest()[:16]

    def digest(self) -> str:
        """Of those that people change, which the history does not show."""
        rows = self.database.rows(f"SELECT name, value FROM settings WHERE name IN {_CHOSEN} ORDER BY name")
        return sha256(ascii(list(rows)).encode()).hexdigest()[:8]

    def weights(self, name: str) -> bytes | None:
        return self.database.value("SELECT CAST(content AS BLOB) FROM weights WHERE name = ?", name)

    def keep_weights(self, name: str, content: bytes) -> None:
        self.database.run("INSERT OR REPLACE INTO weights VALUES (?, ?)", name, content)

    def described_labels(self) -> dict[str, str | None]:
        return dict.fromkeys(self.labels) | self.descriptions

    def keep_labels(self, labels: LabelSet) -> None:
        if labels.names != self.labels:
            self.labels = labels.names
        if labels.descriptions != self.descriptions:
            self.descriptions = labels.descriptions
