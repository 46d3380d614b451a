"""A project's own copy of its policy, and the dreams that made it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from shlex import quote

import numpy as np

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.loop.catalogue import kind_of
from dreamlabel.loop.choice import canonical, choose_strategy
from dreamlabel.policies.base import Learned, Record
from dreamlabel.policies.dreaming import STARTS, Dreamer, favours
from dreamlabel.policies.policy_file import StoredPolicy, read_policy
from dreamlabel.store.settings import PolicyState
from dreamlabel.store.store import Store
from dreamlabel.students.catalogue import get_student

PolicySource = str | PathLike[str]  # a file, or one of STARTS


@dataclass(frozen=True)
class PolicyStatus:
    source: str  # what it began as
    favours: str | None  # None if it cannot be put in words
    dreams: int
    kept: int  # the dreams that changed it
    error: str | None  # why it cannot be read, and how to go on


class KeptPolicy:
    """A project has one if its strategy is learned. Each change gives it a new `version`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def version(self) -> int:
        return state["version"] if (state := self._store.settings.policy) else 0

    def begin(self, source: PolicySource | None) -> None:
        """Start from this policy, or from the strategy's default, with no dreams."""
        if source is not None:
            if not isinstance(source, str | PathLike) or not source:
                raise DreamlabelError(f"a policy is a file's name, or 'shipped', not {shorten(source)}.")
            self._refuse_fixed_rule()
        if source is None or source == "shipped":
            if (dreamer := self._build()) is None:
                return
            # Not every learned strategy has a shipped policy.
            source = kind_of(self._strategy_name).parameters["policy"].default
        elif source in STARTS:
            dreamer = self._build(f":policy={source}")
            if source == "random" and isinstance(dreamer, Dreamer):
                dreamer.draw(np.random.default_rng(self._store.settings.seed), self._store.task.by_word)
        else:
            given = read_policy(Path(source))
            with located(fspath(source)):
                given.check_fits(self._store.task)
                dreamer = self._build(given=given)
        assert dreamer is not None
        with self._store.transaction():
            self._write(dreamer, Path(source).name)

    def keep(self, dreamer: Learned, version: int) -> int:
        """Store what was dreamt from `version`, unless another process has changed the policy since.

        Returns the version that the dreamer now holds.
        """
        with self._store.caching():
            state = self._state
            if state["version"] != version or Record(**state["record"]) == dreamer.record:
                return version
            return self._write(dreamer, state["source"])

    def load(self) -> tuple[StoredPolicy | None, Record]:
        """The policy, checked against the strategy, and its dreams. None for a fixed rule."""
        if self._is_fixed_rule:
            return None, Record()
        policy = self.read()
        with self._advised():
            self._build(given=policy)
        return policy, Record(**self._state["record"])

    def read(self) -> StoredPolicy:
        self._refuse_fixed_rule()
        with self._advised():
            return StoredPolicy.from_bytes(self._store.settings.weights("policy") or b"")

    def status(self, answers: int) -> PolicyStatus | None:
        if self._is_fixed_rule:
            return None
        state = self._state
        record, phrase, problem = Record(**state["record"]), None, None
        try:
            policy = self.read()
            with self._advised():
                phrase = favours(policy, answers)
        except DreamlabelError as error:
            problem = str(error)
        return PolicyStatus(state["source"], phrase, record.dreams, record.kept, problem)

    @property
    def _state(self) -> PolicyState:
        state = self._store.settings.policy
        assert state is not None
        return state

    @property
    def _strategy_name(self) -> str:
        return canonical(self._store.settings.strategy.partition(":")[0])

    @property
    def _is_fixed_rule(self) -> bool:
        return kind_of(self._strategy_name).wrap is not None

    def _build(self, parameter: str = "", given: StoredPolicy | None = None) -> Learned | None:
        settings, task = self._store.settings, self._store.task
        kind = get_student(settings.student, task)
        strategy = choose_strategy(settings.strategy + parameter, task, kind, given).strategy
        return strategy if isinstance(strategy, Learned) else None

    def _write(self, dreamer: Learned, source: str) -> int:
        settings, version = self._store.settings, self.version + 1
        settings.keep_weights("policy", dreamer.stored().to_bytes())
        settings.policy = {"source": source, "record": dreamer.record._asdict(), "version": version}
        return version

    def _refuse_fixed_rule(self) -> None:
        if self._is_fixed_rule:
            raise DreamlabelError(f"the strategy {self._strategy_name} is a fixed rule, so it has no policy.")

    @contextmanager
    def _advised(self) -> Iterator[None]:
        try:
            yield
        except DreamlabelError as error:
            folder = quote(str(self._store.folder))
            raise DreamlabelError(
                f"the project's copy of its policy cannot be used: {error} The answers are safe. "
                f"To go on, run `dreamlabel policy {folder} --use shipped`, or give --use a policy file."
            ) from None
