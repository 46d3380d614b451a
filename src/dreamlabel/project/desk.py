"""The work of a `Project` that needs a model. The learning code is loaded when it is first wanted."""

import threading
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any, TypeVar

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.progress import Progress, finished, silent
from dreamlabel.loop.tuning.limits import Limits
from dreamlabel.project import questions, search
from dreamlabel.project.exporting import LookUp
from dreamlabel.project.focus import Focus
from dreamlabel.project.guesses import Guessed
from dreamlabel.project.status import quality_in_words
from dreamlabel.store.items import Place
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.loop.engine import Engine
    from dreamlabel.models.model import Model
    from dreamlabel.project.learning.assessing import Assessor, Group
    from dreamlabel.project.learning.focusing import Focuser
    from dreamlabel.project.learning.working_set import WorkingSet

T = TypeVar("T")


class Desk:
    """It serves one thread at a time."""

    def __init__(self, store: Store, progress: Progress = silent) -> None:
        self._store, self._progress, self._lock = store, progress, threading.Lock()

    @cached_property
    def working_set(self) -> "WorkingSet":
        from dreamlabel.project.learning.working_set import WorkingSet

        return WorkingSet(self._store)

    def hand_out(self, count: int, audit: bool, annotator: str | None) -> list[questions.Candidate]:
        with self._lock:
            return questions.hand_out(self._store, self._focuser, count, audit, annotator, self._progress)

    def by_meaning(self, query: str, count: int) -> list[Place]:
        with self._lock:
            self.working_set.prepare(self._progress, questions=count)
            return search.by_meaning(self.working_set, query, count)

    def by_rank(self, focus: Focus) -> list[int]:
        with self._prepared("there is nothing to rank"):
            return list(map(int, self._focuser.by_rank(focus, self._progress)))

    def assess(self) -> None:
        if KeptAssessment(self._store).is_current or self._store.no_model():
            return
        with self._lock:
            if self.working_set.prepare(self._progress, questions=0) is not None:
                self._run("Assessing", self._assessor.assess())

    def count(self, by: str) -> "list[Group]":
        with self._prepared("there is nothing to count"):
            return self._run("Counting", self._assessor.count(by))

    def unlike(self, first_row: int, last_row: int) -> float | None:
        with self._prepared("there is nothing to compare"):
            return self._run("Comparing", self._assessor.unlike(first_row, last_row))

    def encode(self, cluster: str | None) -> int:
        from dreamlabel.cluster import connected
        from dreamlabel.project.learning.encoding import encode_all

        with self._lock:
            self.working_set.renew_if_outdated()
        with connected(cluster) as executor:
            return encode_all(self._store, self.working_set, executor, self._progress)

    def consult(self, *, llm: str, base_url: str | None, **options: Any) -> Guessed:
        from filelock import FileLock, Timeout

        from dreamlabel.guessing.llm import LanguageModel
        from dreamlabel.project.learning.consulting import consult

        model = LanguageModel(llm, base_url)
        # Two runs at once would pay for the same texts.
        running = FileLock(
            Path(gettempdir(), f"dreamlabel-{self._store.settings.project_key()}.lock"), timeout=0
        )
        try:
            with running, self._lock:
                return consult(self._store, self.working_set, model, progress=self._progress, **options)
        except Timeout:
            raise DreamlabelError("another command is asking a language model about this project.") from None

    def model(self, tuning: Limits | None, *, cuts: bool, is_for_pool: bool = False) -> "Model":
        from dreamlabel.models.model import with_quality

        with self._prepared_for_model() as engine:
            is_sampled = cuts or tuning is not None
            sampling = self._assessor.sampling_for_model(is_tuned=tuning is not None) if is_sampled else None
            model = engine.model(tuning, sampling, is_for_pool=is_for_pool)
        return with_quality(model, quality_in_words(self._store, is_tuned=model.is_tuned))

    def model_hearing(self) -> "tuple[Model, LookUp]":
        """For the project's own texts, with their guesses."""
        from dreamlabel.project.learning.hearing import Hearing

        with self._prepared_for_model() as engine:
            hearing = Hearing(self._store, engine)
        return hearing.model, hearing.look_up

    @cached_property
    def _assessor(self) -> "Assessor":
        from dreamlabel.project.learning.assessing import Assessor

        return Assessor(self._store, self.working_set)

    @cached_property
    def _focuser(self) -> "Focuser":
        from dreamlabel.project.learning.focusing import Focuser

        return Focuser(self._store, self.working_set, self._assessor)

    @contextmanager
    def _prepared(self, refusal: str) -> "Iterator[Engine]":
        with self._lock:
            if (engine := self.working_set.prepare(self._progress, questions=0)) is None:
                raise DreamlabelError(f"{refusal}: the project has no answered or open item.")
            yield engine

    def _prepared_for_model(self) -> "AbstractContextManager[Engine]":
        store = self._store
        if (reason := store.no_model()) and not (
            store.history.counts.totals().answers and store.settings.labels
        ):
            raise DreamlabelError(f"there is no model yet: {reason}.")
        return self._prepared("there is no model yet")

    def _run(self, stage: str, steps: Generator[None, None, T]) -> T:
        return finished(steps, lambda step: self._progress(stage, step, None))
