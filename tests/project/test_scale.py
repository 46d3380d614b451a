"""What is done for a question does not grow with the pool. Work is counted in SQLite's steps, not timed."""

import gc
import weakref
from random import Random
from types import SimpleNamespace

import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.project import actions, overlap, undoing
from dreamlabel.project.learning.working_set import Sizes, WorkingSet
from dreamlabel.project.questions import Ranking
from dreamlabel.serving import trainer
from dreamlabel.store.origins import OVERLAP
from dreamlabel.store.store import Store


def filled(folder, size):
    project = Project.create(folder, labels=["a", "b"], encoder="offline", strategy="margin")
    project.add([f"Text number {number}" for number in range(size)])
    return project


def test_repeats_are_counted_as_they_come(tmp_path):
    with filled(tmp_path, 5) as project, Store.open(tmp_path) as store:
        project.add(["Text number 1", "New", "New"])
        with pytest.raises(DreamlabelError):
            project.add([{"id": "x", "text": "New"}, {"id": "x", "text": "Another"}])
        assert store.items.distinct() == len({stored.item.text for stored in store.items.every()}) == 6


def test_a_round_and_the_status_read_no_more_of_a_larger_pool(tmp_path, monkeypatch):
    monkeypatch.setattr("dreamlabel.project.learning.working_set.DOCUMENT_SIZES", Sizes(20, 1, 40))

    def steps(size):
        taken = []
        with filled(tmp_path / str(size), size) as project:
            project._store.database._connection.set_progress_handler(lambda: taken.append(1), 10)
            for label in "ab":
                project.answer(project.ask()[0].id, label)
            assert project.status().remaining == size - 2
        return len(taken)

    assert steps(4000) < 1.1 * steps(400)


def test_an_inbox_holds_what_a_search_of_the_whole_history_finds(tmp_path):
    rng, names, found = Random(0), ["one", "two", "three"], 0
    with filled(tmp_path, 40) as project, Store.open(tmp_path) as store:
        inboxes = {name: overlap.Inbox(store, name) for name in names}
        for step in range(300):
            if step % 100 == 0:
                project.configure(overlap=0.3 + step / 400)
            name, chance = rng.choice(names), rng.random()
            if chance < 0.15:
                undoing.undo(store, name)
            elif chance < 0.7 and (row := next(overlap.due(store, name), None)):
                actions.answer(store, name, store.items.at(row.item).id, "a", None, chosen_by=OVERLAP)
            else:
                actions.answer(store, name, f"item-{rng.randint(1, 40)}", rng.choice("ab"), None)
            for name in names:
                due = list(overlap.due(store, name))
                assert list(inboxes[name]) == due
                found += len(due)
    assert found > 100


def test_a_busy_team_gets_a_long_queue_and_a_rest_from_slow_assessing(tmp_path, monkeypatch):
    clock, reports, slices = SimpleNamespace(now=0.0), [], []

    def assess(_):
        while True:
            clock.now += 10
            slices.append(clock.now)
            yield

    monkeypatch.setattr(trainer, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(trainer.Trainer, "_is_at_leisure", lambda _: False)
    monkeypatch.setattr("dreamlabel.project.learning.assessing.Assessor.assess", assess)
    with filled(tmp_path, 120) as project, Store.open(tmp_path) as store:
        for number in range(1, 13):
            project.answer(f"item-{number}", "ab"[number % 2])
        for name in "one", "two", "three":
            project.add_annotator(name)
        stepped = trainer.Trainer(store, reports.append)
        for _ in range(60):
            stepped.step()
            clock.now += 1
    assert len(slices) == 2 and slices[1] - slices[0] == 10 + trainer.REST * 10
    assert {len(report.ranked) for report in reports if isinstance(report, Ranking)} == {64}


def test_a_filling_set_moves_its_vectors_early_and_frees_them_at_once(tmp_path):
    with filled(tmp_path, 9000) as project, Store.open(tmp_path) as store:
        working, moves = WorkingSet(store), []
        working.sizes = Sizes(2000, 1, 9000)
        working.grow(2000)
        while working.size < 9000:
            before, held = working.engine.pool.vectors.values.ctypes.data, working.size
            working.grow(held + 500)
            moves += [held] * (working.engine.pool.vectors.values.ctypes.data != before)
        assert max(moves) < 9000 / 3
        working.engine.picker.rank(5)
        pool = weakref.ref(working.engine.pool)
        project.add(["One more"])
        gc.disable()
        try:
            working.renew_if_outdated()
            assert pool() is None
        finally:
            gc.enable()


def counted_steps(project):
    taken = []
    project._store.database._connection.set_progress_handler(lambda: taken.append(1), 10)
    return taken


def test_the_last_passage_of_a_long_text_reads_no_more_than_the_tenth(make):
    text = " ".join(f"On day {day} Ana walked to the old harbour and back again." for day in range(600))
    project, steps = make([{"id": "book", "text": text}], "spans", ["PER"]), []
    for passage in project._store.history.passages(project._store.items.at(1).item):
        taken, start = counted_steps(project), passage.start + passage.text.index("Ana")
        project.answer("book", [(start, start + 3, "PER")], [(passage.start, passage.end)])
        steps.append(len(taken))
    assert len(steps) >= 100 and max(steps[10:]) < 1.2 * steps[9]


@pytest.mark.parametrize("is_corrected", [False, True])
def test_labelled_repeats_go_in_and_out_in_steps_that_grow_as_they_do(make, tmp_path, is_corrected):
    def steps(size):
        project = make([{"id": "first", "text": "Thanks!", "label": "spam"}])
        if is_corrected:
            project.correct("first", "ham")
        taken = counted_steps(project)
        project.add([{"text": "Thanks!", "label": ["spam", "ham"][number % 2]} for number in range(size)])
        project.export(file := tmp_path / f"{size}.csv")
        project.add_answers(file)
        return len(taken)

    assert steps(800) < 4.4 * steps(200)
