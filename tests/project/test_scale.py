"""What is done for a question does not grow with the pool. Work is counted in SQLite's steps, not timed."""

import gc
import weakref

import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.project.store import Store
from dreamlabel.project.working_set import Sizes, WorkingSet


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
    monkeypatch.setattr("dreamlabel.project.working_set.DOCUMENT_SIZES", Sizes(20, 1, 40))

    def steps(size):
        taken = []
        with filled(tmp_path / str(size), size) as project:
            project._store.database._connection.set_progress_handler(lambda: taken.append(1), 10)
            for label in "ab":
                project.answer(project.ask()[0].id, label)
            assert project.status().remaining == size - 2
        return len(taken)

    assert steps(4000) < 1.1 * steps(400)


def test_a_filling_set_moves_its_vectors_early_and_frees_them_at_once(tmp_path):
    with filled(tmp_path, 9000) as project, Store.open(tmp_path) as store:
        working, moves = WorkingSet(store), []
        working.sizes = Sizes(2000, 1, 9000)
        working.grow(2000)
        while working.size < 9000:
            before, held = working.learner.pool.vectors.values.ctypes.data, working.size
            working.grow(held + 500)
            moves += [held] * (working.learner.pool.vectors.values.ctypes.data != before)
        assert max(moves) < 9000 / 3
        working.learner.rank(5)
        pool = weakref.ref(working.learner.pool)
        project.add(["One more"])
        gc.disable()
        try:
            working.renew_if_outdated()
            assert pool() is None
        finally:
            gc.enable()
