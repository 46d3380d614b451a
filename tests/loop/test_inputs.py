import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, csr_matrix

from dreamlabel import DreamlabelError, Learner
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.inputs import encode, recognise
from dreamlabel.students.catalogue import Form

ROWS = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("task", "data", "form"),
    [
        ("classify", pd.Series(["a b", "c"], index=[5, 6]), Form.TEXTS),
        ("classify", (text for text in ["a b", "c"]), Form.TEXTS),
        ("classify", np.array(["a b", "c"]), Form.TEXTS),
        ("classify", pd.DataFrame({"x": [1, 2], "y": [0.5, 1]}), Form.VECTORS),
        ("classify", [[1, 2], [3, 4]], Form.VECTORS),
        ("classify", np.eye(2).view(np.matrix), Form.VECTORS),
        ("classify", list(csr_matrix(np.eye(2))), Form.SPARSE),
        ("tags", [["a", "b"], ["c"]], Form.TEXTS),
        ("tags", [[[1, 2], [3, 4]], [[5, 6]]], Form.VECTORS),
        ("tags", [pd.DataFrame(ROWS)] * 2, Form.VECTORS),
        ("tags", np.zeros((2, 2, 2)), Form.VECTORS),
        ("tags", [[1, 2], np.array([3], np.uint8)], Form.SYMBOLS),
        ("tags", [(ROWS, range(3)), [ROWS.tolist(), [1, 1, 2.5]]], Form.TIMED),
        ("tags", [[{}, {"a": 1}], [{"b": "c"}]], Form.SPARSE),
        ("tags", [[[], ["a", "b"]], [["c"]]], Form.SPARSE),
        ("tags", [csr_matrix(ROWS), csr_array(ROWS).tocoo()], Form.SPARSE),
    ],
)
def test_each_form_is_recognised_and_read(task, data, form):
    data, found = recognise(data, get_task(task))
    encoded = encode(data, get_task(task), "offline" if form is Form.TEXTS else None)
    assert found is encoded.form is form
    assert sorted(Learner(encoded.take(np.array([1, 0])), ["a", "b"], task=task).ask(5)) == [0, 1]


@pytest.mark.parametrize(
    ("task", "data", "message"),
    [
        ("classify", "one text", "expected a list of texts"),
        ("classify", {"a", "b"}, "expected a list of texts"),
        ("classify", [], "no items"),
        ("classify", [1.0, 2.0], "index 0 is 1.0, not a text or an array"),
        ("classify", [{"text": "a"}], "not a text or an array"),
        ("classify", pd.Series(["a", None]), "text 2 is"),
        ("classify", pd.DataFrame({"text": ["1", "2"]}), "Give one column"),
        ("classify", pd.DataFrame({"id": [1], "text": ["a"]}), "Give one column"),
        ("classify", ["fine", "half \ud83d"], "text 2 holds half a character at position 5"),
        ("classify", [[1, 2], [3]], "all of one length"),
        ("classify", [[1, 2], [3, np.nan]], "row 1 of the vectors holds NaN"),
        ("classify", [[1e300]], "row 0 of the vectors holds NaN or infinity"),
        ("classify", csr_array([[1, 0], [0, 0], [np.inf, 0]]), "row 2 of the sparse matrix holds NaN"),
        ("classify", [csr_array(ROWS)], "one sparse row"),
        ("tags", ["a", " "], "index 1 has no words"),
        ("tags", csr_array(ROWS), "a sparse matrix for each sequence"),
        ("tags", ROWS, "index 0 must have rows and columns"),
        ("tags", [ROWS, np.eye(3)], "index 1 has 3 columns, but the first has 2"),
        ("tags", [[1, 2], [0.5]], "index 1 must be a list of integer symbols"),
        ("tags", [(ROWS, [0, 2, 1])], "index 0 falls at row 2"),
        ("tags", [(ROWS, [0, 1])], "3 vectors but 2 times"),
        ("tags", [(ROWS, [0, 1, np.nan])], "times of the sequence at index 0 hold NaN"),
        ("tags", [(ROWS, np.arange(3).astype("datetime64[D]"))], "must be a list of numbers"),
        ("tags", [(ROWS[:, 0], [0, 1, 2])], "vectors of the sequence at index 0 must have rows and columns"),
        ("tags", [(ROWS, [0, 1, 2]), ROWS], r"index 1 must be a \(vectors, times\) pair"),
        ("tags", [[{"a": 1}, {"a": None}]], "position 1 of the sequence at index 0 holds None"),
        ("tags", [[{"a": 1}], ["word"]], "position 0 of the sequence at index 1 holds 'word'"),
        ("tags", [[{"a": np.nan}]], "row 0 of the sequence at index 0 holds NaN"),
        ("tags", [[{"a": 1}], []], "index 1 must have rows"),
        ("tags", [[{"a": 1}], csr_array(ROWS)], "2 columns, but the first has named features"),
    ],
)
def test_bad_items_are_refused_with_their_place(task, data, message):
    with pytest.raises(DreamlabelError, match=message):
        Learner(data, ["a", "b"], task=task)


@pytest.mark.parametrize(
    ("task", "first", "later", "message"),
    [
        ("classify", ROWS, np.eye(3), "3 columns, but the pool's have 2"),
        ("classify", ROWS, ["a text"], "cannot read texts"),
        ("classify", csr_array((2, 900)), csr_array((2, 901)), "901 columns, but the pool's have 900"),
        ("tags", [(ROWS, [0, 1, 2])], [ROWS], r"dense vectors, but the pool's are \(vectors, times\)"),
        ("tags", [[1, 2]], [[{"a": 1}]], "sparse features, but the pool's are integer symbols"),
    ],
)
def test_later_items_must_be_like_the_first(task, first, later, message):
    learner = Learner(first, ["a", "b"], task=task)
    before = len(learner)
    with pytest.raises(DreamlabelError, match=message):
        learner.add(later)
    assert len(learner) == before


@pytest.mark.parametrize("student", [None, "logistic"])
def test_wide_sparse_documents_are_learnt_without_being_made_dense(student, rng):
    classes = np.arange(200) % 2
    topical, noise = 50 * classes[:, None] + rng.integers(0, 12, (200, 6)), rng.integers(0, 10**6, (200, 6))
    columns = np.hstack([topical, noise]).ravel()
    matrix = csr_matrix((np.ones(2400), columns, np.arange(201) * 12), (200, 10**6))
    Learner(matrix[:2], ["0", "1"], student=student).ask()  # imports what it needs
    tracemalloc.start()
    learner = Learner(matrix[:10], ["0", "1"], student=student, strategy="margin")
    learner.add(matrix[10:150])
    for index in learner.ask(30):
        learner.tell(index, classes[index])
    predicted, peak = learner.predict(matrix[150:]), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert predicted == [str(label) for label in classes[150:]]
    assert peak < 50e6  # dense, the pool alone would take 600 MB


def test_learners_with_different_students_share_items_without_changing_them():
    shared = encode(["Ana left", "we saw Bo"], get_task("spans"), "offline")
    before = shared.vectors.values.copy()
    for student in "hmm", "crf":
        learner = Learner(shared, ["PER"], task="spans", student=student)
        learner.tell(0, [(0, 3, "PER")])
        assert learner.predict(shared)[0] == [(0, 3, "PER")]
    assert not shared.vectors.extras and (shared.vectors.values == before).all()
