"""A project: a Learner whose items and answers are kept in a folder."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Question, Range
from dreamlabel.core.precision import FEWEST_RANDOM
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.settings import aim, whole_number
from dreamlabel.formats import ReadOptions, Row, Written, write
from dreamlabel.guessing import DEFAULT_LIMIT
from dreamlabel.loop.audit import AUDIT, DEFAULT_AUDIT, FEWEST_AUDITED
from dreamlabel.loop.tuning.limits import DEFAULT_MINUTES, Limits
from dreamlabel.project import (
    actions,
    exporting,
    guidelines,
    listings,
    notes,
    questions,
    relabelling,
    search,
    undoing,
)
from dreamlabel.project.desk import Desk
from dreamlabel.project.events import Event, read_events
from dreamlabel.project.exporting import answer_rows, as_question, question_rows, with_predictions
from dreamlabel.project.file_answers import Imported
from dreamlabel.project.file_notes import left_out_notes, with_notes
from dreamlabel.project.focus import read_focus
from dreamlabel.project.guesses import Guessed, add_guesses, add_patterns, remove_source
from dreamlabel.project.importing import import_answers, import_items
from dreamlabel.project.listings import ListedPassage
from dreamlabel.project.notes import NotedText
from dreamlabel.project.opinions import disputes_note
from dreamlabel.project.outputs import refuse_to_overwrite
from dreamlabel.project.preferences import Preferences, configure, read_preferences, stop_rules
from dreamlabel.project.sources import read_source
from dreamlabel.project.status import (
    NewTexts,
    Status,
    Summary,
    TeamStatus,
    left_out,
    read_new_texts,
    read_status,
    read_summary,
    read_team,
)
from dreamlabel.project.team import Team
from dreamlabel.project.undoing import PastImport, Removed
from dreamlabel.store.backup import back_up
from dreamlabel.store.folder import is_project
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import OWNER, REVIEWED
from dreamlabel.store.recovery import Recovered, recover
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.models.evaluation import Evaluation
    from dreamlabel.models.model import Model
    from dreamlabel.models.warm import Earlier
    from dreamlabel.project.learning.assessing import Group
    from dreamlabel.store.kept_policy import KeptPolicy

FilePath = str | PathLike[str]


class Project:
    """Get one from `Project.create` or `Project.open`. An answer is on disk when `answer` returns."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._opened_at: str | None = store.stamp()
        self.progress: Progress = silent  # told about long work
        self._desk = Desk(store, lambda *report: self.progress(*report))

    @classmethod
    def create(
        cls,
        folder: FilePath,
        task: str = "classify",
        labels: Iterable[Any] | None = None,
        *,
        encoder: str | None = None,
        student: str | None = None,
        strategy: str | None = None,
        model: "Model | Project | FilePath | None" = None,
        policy: FilePath | None = None,
        preset: str | None = None,
        audit: float = DEFAULT_AUDIT,
        seed: int = 0,
        show: Iterable[str] = (),
    ) -> Self:
        """With `labels`, any other label is refused until `add_label`. Without, answers bring their own.

        `labels` may map each name to its description. `model` is an earlier model or project, or the folder
        of either, for the student to start from. The project keeps its own copy of that and of `policy`.
        The columns in `show` come with each question.
        """
        from dreamlabel.project.creation import drafted  # loads the learning code, which `open` does not need

        parts: dict[str, Any] = {"encoder": encoder, "student": student, "strategy": strategy}
        parts |= {"model": earlier_model(model), "policy": policy, "preset": preset}
        with drafted(Path(folder), task, labels, audit=audit, seed=seed, show=show, **parts):
            pass
        return cls.open(folder)

    @classmethod
    def open(cls, folder: FilePath) -> Self:
        return cls(Store.open(Path(folder)))

    @staticmethod
    def recover(folder: FilePath, into: FilePath, progress: Progress = silent) -> Recovered:
        """Make a new project of all that can be read in a damaged one and its backups."""
        return recover(Path(folder), Path(into), progress)

    def close(self) -> None:
        try:
            with suppress(DreamlabelError):
                if self._opened_at not in (None, self._store.stamp()):
                    self._store.back_up_if_due()
        finally:
            self._opened_at = None
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        return self._store.folder

    @property
    def task(self) -> str:
        return self._store.task.name

    @property
    def labels(self) -> list[str]:
        return self._store.settings.labels

    @property
    def guidelines(self) -> str:
        """How to label. The page shows them, and a language model is given them."""
        return guidelines.read(self._store)

    def set_guidelines(self, text: str | None) -> None:
        guidelines.write(self._store, OWNER, text)

    def columns(self) -> list[str]:
        """The names of the files' other columns, which can be shown, counted by and exported."""
        return self._store.items.column_names()

    def add(self, *sources: Any, **options: Any) -> Imported:
        """Add items: each source is a Path, a DataFrame, or a list of strings or of dicts as in the JSONL.

        Labels among them become answers. `options` are the command line's, such as text, label and id. The
        project remembers them for later files.
        """
        readings = [read_source(self._store, source, options) for source in sources]  # before the write lock
        done = import_items(self._store, readings, self.progress)
        self._store.back_up_if_due()
        return done

    def add_answers(
        self, file: FilePath, *, annotator: str | None = None, overrule: bool = False, **options: Any
    ) -> Imported:
        """Take the answers in a file, matched by id. Only with `overrule` do they replace newer decisions."""
        name, (_, reading) = (
            self._named(annotator),
            read_source(self._store, Path(file), options, needs_text=False),
        )
        done = import_answers(self._store, Path(file), reading, name, overrule, self.progress)
        done.notes.extend(disputes_note(self._store) if done.answers else ())
        self._store.back_up_if_due()
        return done

    def add_guesses(self, guesses: Any, *, source: str | None = None, **options: Any) -> Guessed:
        """Take another model's predictions, matched by id or else by text: a file, or as `add` takes them.

        The answers decide how far each `source` is trusted. By default it is named after the file.
        """
        guesses = Path(guesses) if isinstance(guesses, str) else guesses
        return add_guesses(self._store, guesses, options, source, self.progress)

    def add_patterns(self, file: FilePath, *, source: str | None = None) -> Guessed:
        """Guess by keywords, names or spaCy's patterns. They run on every text, and travel with the model."""
        return add_patterns(self._store, Path(file), source)

    def consult(
        self,
        llm: str,
        *,
        base_url: str | None = None,
        limit: int = DEFAULT_LIMIT,
        source: str | None = None,
        announce: Callable[[str], None] | None = None,
    ) -> Guessed:
        """Send texts to a language model for its guesses, until it has had `limit` of them in all.

        First `announce` is told how many go where. It may raise an exception to send none.
        """
        limit = whole_number("limit", limit, 1)
        options: dict[str, Any] = {"source": source or llm, "announce": announce}
        return self._desk.consult(
            llm=llm, base_url=base_url, limit=limit, guidelines=self.guidelines, **options
        )

    def remove_source(self, name: str) -> None:
        """Its guesses no longer count. A language model's are kept, for if it is consulted again."""
        remove_source(self._store, name)

    def imports(self) -> list[PastImport]:
        """The files and lists that brought items or answers, oldest first."""
        return undoing.past_imports(self._store)

    def undo_import(self, which: int | FilePath | None = None) -> Removed:
        """Take back an import, named by its number or its file. By default the last."""
        return undoing.undo_import(self._store, which)

    def remove(self, *ids: str) -> Removed:
        """Take items out, with their answers. `undo` brings them back."""
        return undoing.remove_items(self._store, ids)

    def add_label(self, name: Any, description: str | None = None) -> None:
        relabelling.add_label(self._store, name, description)

    def add_labels(self, names: Iterable[Any], descriptions: Iterable[tuple[Any, str]] = ()) -> None:
        """All of them, or none. The descriptions may be of these labels or of earlier ones."""
        relabelling.add_labels(self._store, names, descriptions)

    def describe_label(self, name: Any, description: str | None) -> None:
        """Say what a label means, or with None take that back. The answers stand."""
        relabelling.describe_label(self._store, name, description)

    def rename_label(self, name: Any, to: Any) -> None:
        """Every answer takes the new name. The old one is still understood."""
        relabelling.rename_label(self._store, OWNER, name, to)

    def merge_label(self, name: Any, into: Any) -> None:
        """`name` may be a list of names."""
        relabelling.merge_labels(self._store, OWNER, name if isinstance(name, list) else [name], into)

    def remove_label(self, name: Any, *, confirmed: bool = False) -> None:
        """A label that is in use goes only if `confirmed`. The history keeps the answers as they were."""
        relabelling.remove_label(self._store, OWNER, name, confirmed)

    def add_annotator(self, name: str) -> str:
        """Returns the secret of their link, which is the page's address followed by for/SECRET/."""
        [secret] = self._team.add(name).values()
        return secret

    def add_annotators(self, names: Iterable[str]) -> dict[str, str]:
        """All of them, or none. Returns their secrets."""
        return self._team.add(*names)

    def team(self) -> TeamStatus:
        return read_team(self._store)

    def remove_annotator(self, name: str) -> None:
        """Their link stops working. Their answers stand."""
        self._team.remove(name)

    def renew_link(self, name: str) -> str:
        """Returns their new secret. The old one stops working."""
        return self._team.renew(name)

    def configure(self, **changes: Any) -> Preferences:
        """Change any of the settings that the result has. None turns one off."""
        configure(self._store, changes)
        return read_preferences(self._store)

    def save_policy(self, file: FilePath) -> None:
        """Write the policy as it has been dreamt so far. `create(policy=file)` starts from it."""
        from dreamlabel.policies.policy_file import write_policy

        self.check_output(file)
        write_policy(Path(file), self._policy.read())

    def use_policy(self, policy: FilePath) -> None:
        """Start again from a policy's file, or from "shipped". The answers stand."""
        self._store.refuse_if_read_only()
        self._policy.begin(policy)

    def use_encoder(self, name: str) -> None:
        """Read the texts with another encoder from now on. The answers stand."""
        from dreamlabel.project.learning.encoder_choice import change_encoder

        change_encoder(self._store, name)

    def ask(self, count: int = 1, *, audit: bool = False, annotator: str | None = None) -> list[Question]:
        """The next questions, best first; fewer if fewer are left. Each stays open until it is dealt with.

        With `audit` they are all drawn at random, which tightens the quality figure. With `annotator` they
        are set aside for that person.
        """
        return [as_question(self._store, found) for found in self._ask(count, audit, annotator)]

    def write_questions(
        self,
        file: FilePath | None,
        count: int,
        format: str | None = None,
        *,
        audit: bool = False,
        annotator: str | None = None,
        escape_formulas: bool = True,
    ) -> Written:
        """Ask, into a file with an empty answer in each row. `add_answers` reads it back."""

        def rows() -> Iterator[Row]:  # lazy, so that a bad file name is refused before any work
            seen = self._store.history.last_seq
            yield from question_rows(
                self._store, self._ask(count, audit, annotator), seen, self._named(annotator)
            )

        written = self._write(file, rows(), format, escape_formulas, is_sheet=True)
        return (
            written
            if written.count or not count
            else replace(written, notes=[questions.why_none(self._store)])
        )

    def answer(
        self, id: str, value: Any, ranges: Iterable[Range] | None = None, *, annotator: str | None = None
    ) -> None:
        """Answer any item, asked or not: the whole text, or only `ranges`. It replaces an earlier answer."""
        actions.answer(self._store, self._team.member(annotator), id, value, ranges)

    def skip(self, id: str, ranges: Iterable[Range] | None = None) -> None:
        """Leave an item, or only `ranges` of it, unanswered and do not ask it again."""
        actions.skip(self._store, OWNER, id, ranges)

    def undo(self, *, annotator: str | None = None) -> str | None:
        """Take back the last answer, skip, change of labels or removal of items.

        Returns the item's id, the label or what had been removed; None if there was nothing to take back.
        """
        undone = undoing.undo(self._store, self._team.member(annotator))
        return None if undone is None else undone.name

    def last_change(self, *, annotator: str | None = None) -> str | None:
        """What `undo` would take back, in words."""
        seq = self._store.history.last_undoable(self._team.member(annotator))
        return None if seq is None else undoing.describe(self._store, seq).what

    def correct(self, id: str, value: Any, ranges: Iterable[Range] | None = None) -> None:
        """Give the last word on an answer, changed or not. It leaves `likely_mistakes` and `disputes`."""
        actions.answer(self._store, OWNER, id, value, ranges, chosen_by=REVIEWED)

    def note(
        self, id: str, text: str | None = None, *, flag: bool | None = None, annotator: str | None = None
    ) -> None:
        """Set a text's note, its flag or both. "" clears the note, and None leaves either as it is."""
        notes.write(self._store, self._team.member(annotator), id, text, flag)

    def notes(self, *, flagged: bool = False, query: str = "") -> list[NotedText]:
        """The texts with a note or a flag, the latest first. `query` is an id, or words of either."""
        return notes.noted_texts(self._store, flagged, query)

    def likely_mistakes(self, count: int = 20) -> list[ListedPassage]:
        """The answers that a model which has not seen them disbelieves most."""
        count = whole_number("count", count)
        self._desk.assess()
        return list(islice(listings.likely_mistakes(self._store), count))

    def disputes(self) -> list[ListedPassage]:
        """Where two annotators differ, and nobody has had the last word."""
        return list(listings.disputes(self._store))

    def history(self, id: str | None = None) -> list[Event]:
        """All that was done to one item's text, or to the whole project, oldest first."""
        return read_events(self._store, id)

    def search(self, query: str, count: int = 20, *, by_meaning: bool = False) -> list[ListedPassage]:
        """Unanswered passages that have the query as their id, hold its words, or are closest in meaning."""
        query, count = search.check_query(query), whole_number("count", count)
        places = self._desk.by_meaning(query, count) if by_meaning else search.by_word(self._store, query)
        return list(islice(search.open_entries(self._store, places, query), count))

    def answers(self) -> dict[str, Answer]:
        """The answer of every item that has one, by id. Repeats of a text share its answer."""
        return dict(exporting.answers_by_id(self._store, self.progress))

    def summary(self) -> Summary:
        """The counts of `status`, at once."""
        return read_summary(self._store)

    def status(self, *, assess: bool = True) -> Status:
        """Without `assess` no model is loaded, and the quality figure is the last that was worked out."""
        store = self._store
        is_finished = store.items.distinct() - store.history.counts.totals().closed < FEWEST_AUDITED
        is_wanted = (
            store.reports.has_chosen_by(AUDIT) or stop_rules(store).stable or store.settings.assessment
        )
        if assess and (is_finished or is_wanted or store.guesses.sources()):
            try:
                self._desk.assess()
            except DreamlabelError as error:
                warnings.warn(f"the quality figure could not be brought up to date: {error}", stacklevel=2)
        return read_status(self._store)

    def count(self, by: str) -> "list[Group]":
        """Each label's share among the items with each value of a column. `status` has those of all items."""
        return self._desk.count(by)

    def new_texts(self) -> list[NewTexts]:
        """Those that the figures leave out until some random questions from them are answered."""
        return read_new_texts(self._store)

    def unlike(self, which: int | FilePath | None = None) -> float | None:
        """The share of an import's open texts that is unlike those answered; by default of the last import.

        Of the earlier texts, 12% are. None if too few are answered to tell.
        """
        imports = self._store.imports.with_items()
        if (
            found := next(reversed(imports), None)
            if which is None
            else self._store.imports.named(which, imports)
        ) is None:
            raise DreamlabelError("no such import has brought texts. `dreamlabel imports` lists them.")
        if self._store.history.counts.totals().answers < FEWEST_RANDOM or found.answers >= found.items:
            return None
        return self._desk.unlike(*found.rows)

    def export(
        self,
        file: FilePath | None,
        format: str | None = None,
        *,
        all: bool = False,
        predict: bool = False,
        escape_formulas: bool = True,
        precision: float | None = None,
        found: bool = False,
        unread: bool = False,
        label_columns: bool = False,
    ) -> Written:
        """Write the answered items, or `all` of them. With no file, to standard output.

        With `predict`, each item with no answer at all has the model's label, and is marked as predicted;
        with a `precision` also as sure or not. While a label is to be found, the items can be those `found`,
        or the `unread` ones, the likeliest hit first. `label_columns` writes each label as 0 and 1.
        """
        store, focus, told = self._store, read_focus(self._store), list[str]()
        if precision is not None and aim("precision", precision) and not predict:
            raise DreamlabelError("a precision is that of predictions, so it needs --predict.")
        if found + unread + all > 1 or (found and predict):
            raise DreamlabelError("--found, --unread and --all choose different items. Name one.")
        if (found or unread) and focus.find is None:
            raise DreamlabelError("no label is being looked for. Name one with `dreamlabel settings --find`.")

        def items() -> Iterator[Stored]:  # lazy, so that a bad file name is refused before any work
            if unread:
                yield from exporting.unread(store, self._desk.by_rank(focus), str(focus.find))
            elif found and focus.find:
                yield from exporting.hits(store, focus.find)
            else:
                yield from store.items.every() if all or predict else store.items.answered()

        def train() -> "tuple[Model, exporting.LookUp]":
            if precision is None:
                return self._desk.model_hearing()
            model = self._desk.model(None, cuts=True, is_for_pool=True)  # a promise is of the model alone
            told.extend([model.promise(precision), *left_out(store)])
            return model, lambda _: None

        rows = with_notes(store, answer_rows(store, items(), self.progress))
        rows = with_predictions(store, rows, train, precision) if predict else rows
        keeps = "none" if found or unread else "all" if all or predict else "answered"
        written = self._write(file, rows, format, escape_formulas, label_columns=label_columns, keeps=keeps)
        told += left_out_notes(store) if keeps == "answered" else []
        told += disputes_note(store)
        return replace(written, notes=written.notes + told + exporting.unknown_labels_note(store))

    def check_output(self, file: FilePath) -> None:
        """Refuse a file that holds unread answers, or that this project's texts came from."""
        refuse_to_overwrite(self._store, Path(file))

    def backup(self, folder: FilePath) -> None:
        """Copy the project to a new folder, and check the copy. Others may go on answering meanwhile."""
        back_up(self._store.database.path, Path(folder), self.progress)

    def encode(self, *, cluster: str | None = None) -> int:
        """Encode every text now, here or on the Dask cluster at that address. Returns how many passages."""
        return self._desk.encode(cluster)

    def model(self, *, tune: bool = False, minutes: float = DEFAULT_MINUTES, cuts: bool = True) -> "Model":
        """A model trained on every answer so far. While those hold one label, it may predict no other.

        With `tune` its encoder is trained too, within `minutes`, unless held-out answers speak against that.
        Without `cuts` it is made sooner, but can mark no prediction as sure.
        """
        from dreamlabel.models.layouts import with_layouts

        model = self._desk.model(Limits.of(minutes, self.progress) if tune else None, cuts=cuts)
        return with_layouts(model, self._store.imports.layouts())

    def evaluate(self, file: FilePath, **options: Any) -> "Evaluation":
        """Score the model on a labelled file."""
        from dreamlabel.models.evaluation import evaluate_file

        taught = {stored.item.text for stored in self._store.items.answered()}
        return evaluate_file(
            self.model(cuts=False), Path(file), ReadOptions(**options), self.progress, taught
        )

    @property
    def _policy(self) -> "KeptPolicy":
        from dreamlabel.store.kept_policy import KeptPolicy

        return KeptPolicy(self._store)

    @property
    def _team(self) -> Team:
        return Team(self._store)

    def _named(self, annotator: str | None) -> str | None:
        return None if annotator is None else self._team.member(annotator)

    def _ask(self, count: int, audit: bool, annotator: str | None) -> list[questions.Candidate]:
        if not whole_number("the number of questions", count):
            return []
        if (
            self._store.history.counts.totals().closed == self._store.items.distinct()
            and not self._store.settings.added_labels
        ):
            return []
        self._store.refuse_if_read_only()
        if self._opened_at != self._store.stamp():
            self._store.back_up_if_due()  # a program may never close its project
        return self._desk.hand_out(count, audit, self._named(annotator))

    def _write(
        self,
        file: FilePath | None,
        rows: Iterator[Row],
        format: str | None,
        escape: bool,
        *,
        label_columns: bool = False,
        **care: Any,
    ) -> Written:
        if (path := None if file is None else Path(file)) is not None:
            refuse_to_overwrite(self._store, path, format, **care)
        return write(
            path,
            rows,
            self.task,
            format,
            labels=self.labels,
            escape_formulas=escape,
            label_columns=label_columns,
        )


def earlier_model(model: "Earlier | Project | None") -> "tuple[Earlier, str] | None":
    """A model to start from, and its name. A project, or its folder, stands for the model of its answers."""
    if isinstance(model, Project):
        if reason := model.summary().no_model:
            raise DreamlabelError(f"{model.folder} has no model to start from yet: {reason}.")
        return model.model(cuts=False), model.folder.resolve().name
    if not isinstance(model, str | PathLike):
        return None if model is None else (model, "an earlier model")
    if not is_project(Path(model)):
        return model, Path(model).resolve().name
    with Project.open(model) as project:
        return earlier_model(project)
