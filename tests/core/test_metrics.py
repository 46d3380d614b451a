import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score as entity_f1
from sklearn.metrics import accuracy_score, f1_score

from dreamlabel.core.bio import spans_from_tags, tags_from_spans
from dreamlabel.core.metrics import Tally
from dreamlabel.core.tasks import get_task

TAG = st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])


def scores(task, pairs):
    tally = Tally(get_task(task))
    for truth, prediction in pairs:
        tally.add(truth, prediction)
    return tally.scores()


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_classification_agrees_with_scikit_learn(pairs):
    truth, predicted = zip(*pairs, strict=True)
    expected = {
        "accuracy": accuracy_score(truth, predicted),
        "macro_f1": f1_score(truth, predicted, average="macro"),
    }
    assert scores("classify", pairs) == pytest.approx(expected)


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1), min_size=1))
def test_entity_f1_agrees_with_seqeval(sentences):
    truth, predicted = ([[pair[side] for pair in words] for words in sentences] for side in (0, 1))
    pairs = zip(map(spans_from_tags, truth), map(spans_from_tags, predicted), strict=True)
    assert scores("spans", pairs)["f1"] == pytest.approx(entity_f1(truth, predicted, zero_division=0))


@pytest.mark.parametrize("tags", ["I-X I-X B-X O", "B-X E-X S-X O", "B-X L-X U-X O", "B-X I-X B-X O"])
def test_every_scheme_gives_the_same_entities(tags):
    assert tags_from_spans(spans_from_tags(tags.split()), 4) == ["B-X", "I-X", "B-X", "O"]
