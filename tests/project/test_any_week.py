"""Any mix of a team's work, against a plain model of the rule for late changes."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from random import Random

import pytest
from editing import edit, opinions, rows_of, values

from dreamlabel import Project
from dreamlabel.serving.screen import detour_card

PEOPLE = ["owner", "ana", "bo"]
TEXT_OF = {"a": "A", "b": "B", "c": "C", "d": "D", "e": "E", "f": "F", "a2": "A", "b2": "B"}
NEVER = float("inf")


@dataclass
class Step:
    at: int
    who: str
    label: int | None  # by number, so that a rename changes only its name
    id: str | None = None  # None for a change of labels, which makes `label` into `into`
    into: int | None = None
    former_name: str | None = None
    is_correction: bool = False
    is_late: bool = False
    undone: float = NEVER


class Model:
    def __init__(self):
        self.steps, self.clock, self.names = [], count(1), dict(enumerate("pqrst"))

    def fold(self, answers):
        """Answers replace each other in order, but a late one only fills a gap. Labels are today's."""
        label = None
        for step in self.steps:
            if step.id is None and step.undone == NEVER and label == step.label:
                label = step.into
            elif step in answers and (label is None or not step.is_late):
                label = step.label
        return label

    def answers(self, id, at=10**9):
        return [
            step for step in self.steps if TEXT_OF.get(step.id) == TEXT_OF[id] and step.at < at < step.undone
        ]

    def shown(self, id):
        own = [
            step for step in self.answers(id) if not step.is_late and (step.id == id or step.is_correction)
        ]
        return label if (label := self.fold(own)) is not None else self.fold(self.answers(id))

    def has_moved(self, id, seen):
        now, since = self.fold(self.answers(id)), [step for step in self.answers(id) if step.at > seen]
        is_decided = any(not step.is_late for step in since)
        return now is not None and (is_decided or now != self.fold(self.answers(id, seen)))

    @property
    def labels(self):
        gone = {
            step.label
            for step in self.steps
            if not step.id and step.into != step.label and step.undone == NEVER
        }
        return [label for label in self.names if label not in gone]


class Week:
    def __init__(self, project, seat, folder, rng):
        self.project, self.seat, self.folder, self.rng, self.model = project, seat, folder, rng, Model()
        self.people = dict(zip(PEOPLE, seat(project, *PEOPLE), strict=True))
        self.waiting, self.taken, self.happened = [], [], Counter()

    def now(self):
        return next(self.model.clock)

    def open_card(self, who):
        id = self.rng.choice(list(TEXT_OF))
        is_correction = self.model.shown(id) is not None
        card = detour_card(self.project._store, id, 0, "edit") if is_correction else self.people[who].card
        if card and card.chosen_by != "overlap":

            def send(label):
                return bool(self.people[who].say(self.model.names[label], card).notice)

            self.waiting.append((who, card.id, self.now(), card.chosen_by == "edit", None, send))

    def write_sheet(self, who):
        if self.project.write_questions(file := self.folder / f"{self.now()}.csv", 1, annotator=who).count:
            self.wait_for_file(who, file, rows_of(file)[0]["id"], False, None, flag=None)

    def export(self, who):
        self.project.export(file := self.folder / f"{self.now()}.csv", all=True)
        id = self.rng.choice(list(TEXT_OF))
        self.wait_for_file(who, file, id, bool(self.model.answers(id)), self.model.shown(id), flag=who)

    def wait_for_file(self, who, file, id, is_correction, shown, flag):
        def send(label):
            self.taken.append((file, flag))
            done = self.project.add_answers(edit(file, {id: self.model.names[label]}), annotator=flag)
            assert done.ambiguous == [] and done.late in ([], [id])
            return bool(done.late)

        self.waiting.append((who, id, self.now(), is_correction, shown, send))

    def hand_in(self, _):
        if not self.waiting:
            return
        model = self.model
        who, id, seen, is_correction, shown, send = self.waiting.pop(self.rng.randrange(len(self.waiting)))
        label = self.rng.choice([label for label in model.labels if label != shown])
        is_late, rows = model.has_moved(id, seen), len(self.project.history())
        standing = model.fold(model.answers(id))
        was_said = any((step.who, model.fold([step])) == (who, label) for step in model.answers(id))
        is_told = send(label)
        if len(self.project.history()) > rows:
            model.steps.append(Step(self.now(), who, label, id, is_correction=is_correction, is_late=is_late))
            assert is_told == (is_late and label != standing)
            if is_told:
                self.happened["late"] += 1
                assert (who, model.names[label]) in opinions(self.project)[id[0]]
        else:
            assert label in (standing, model.shown(id)) or was_said, "an answer was lost"

    def take_again(self, _):
        if self.taken:
            file, flag = self.rng.choice(self.taken)
            done = self.project.add_answers(file, annotator=flag)
            assert done.answers == 0 and done.late == []

    def change_labels(self, _):
        model, chance = self.model, self.rng.random()
        old, new = self.rng.sample(model.labels, 2)
        step = Step(self.now(), "owner", old, into=new)
        if chance < 0.4 or len(model.labels) < 4:
            step.into, step.former_name, model.names[old] = old, model.names[old], f"name{step.at}"
            self.project.rename_label(step.former_name, model.names[old])
        elif chance < 0.7:
            self.project.merge_label(model.names[old], model.names[new])
        else:
            step.into = None
            self.project.remove_label(model.names[old], confirmed=True)
        model.steps.append(step)
        self.taken.clear()  # an old file may now say something else

    def undo(self, who):
        own = [step for step in self.model.steps if step.who == who and step.undone == NEVER]
        assert (self.project.undo(annotator=who) is None) == (not own)
        if own:
            own[-1].undone = self.now()
            self.model.names[own[-1].label] = own[-1].former_name or self.model.names[own[-1].label]
            self.happened["undone answer" if own[-1].id else "undone change"] += 1
        self.taken.clear()

    def restart(self, _):
        self.people["owner"].service.close(), self.project.close()
        self.project = Project.open(self.project.folder)
        self.people = dict(zip(PEOPLE, self.seat(self.project, *PEOPLE), strict=True))

    def check(self):
        model, summary = self.model, self.project.summary()
        shown = {id: model.names[label] for id in TEXT_OF if (label := model.shown(id)) is not None}
        assert values(self.project) == shown
        assert self.project.labels == [model.names[label] for label in model.labels]
        texts = Counter(model.names.get(model.fold(model.answers(id))) for id in "abcdef")
        assert (summary.remaining, +Counter(summary.labels)) == (texts.pop(None, 0), texts)


@pytest.mark.parametrize("seed", range(6))
def test_no_decision_is_lost_or_changes_unseen(make, seat, tmp_path, seed):
    project = make(
        [{"id": id, "text": text} for id, text in TEXT_OF.items()],
        labels=list("pqrst"),
        strategy="random",
    )
    project.add_annotators(PEOPLE[1:])
    week = Week(project, seat, tmp_path, rng := Random(seed))
    weights = {
        "open_card": 16,
        "write_sheet": 4,
        "export": 8,
        "hand_in": 22,
        "take_again": 4,
        "change_labels": 3,
    }
    weights |= {"undo": 8, "restart": 1}
    try:
        for name in rng.choices(list(weights), weights.values(), k=150):
            getattr(week, name)(rng.choice(PEOPLE))
            week.check()
        store = week.project._store
        kept = store.history.counts.totals(), week.project.summary()
        with store.transaction():
            store.recorder.rebuild()
        assert (store.history.counts.totals(), week.project.summary()) == kept
        assert week.happened["late"] and week.happened["undone answer"]
    finally:
        week.project.close()
