import numpy as np
import pytest

from dreamlabel import Answer, DreamlabelError, Span
from dreamlabel.core.items import Item
from dreamlabel.core.labels import MOST_LABELS, LabelSet
from dreamlabel.core.tasks import get_task

ITEM = Item("Ana Ruiz Bo left Oslo")
LABELS = ["PER", "LOC"]
SPANS, TAGS = get_task("spans"), get_task("tags")


def check(task, value, ranges=None):
    return get_task(task).check(value, ranges, ITEM, LabelSet(LABELS))


def allowed_tags(answer):
    target = SPANS.target(answer, SPANS.passages(ITEM)[0], LABELS)
    return ["?" if row.all() else "|".join(np.array(SPANS.states(LABELS))[row]) for row in target]


@pytest.mark.parametrize(
    ("task", "value", "ranges", "cause"),
    [
        ("classify", "ORG", None, "unknown label 'ORG'"),
        ("classify", ["PER"], None, "must be a name"),
        ("classify", None, None, "must be a name"),
        ("classify", "PER", [(0, 3)], "whole text"),
        ("classify", "PER", [(0, 3), 4], "whole text"),
        ("multilabel", "PER", None, "list of labels"),
        ("spans", "PER", None, "must be a list"),
        ("spans", [(0, 3)], None, "a start, an end and a label"),
        ("spans", [(0, 99, "PER")], None, "does not fit"),
        ("spans", [(3, 3, "PER")], None, "does not fit"),
        ("spans", [(0.5, 3, "PER")], None, "whole numbers"),
        ("spans", [(3, 4, "PER")], None, "only white space"),
        ("spans", [(0, 8, "PER"), (4, 11, "LOC")], None, "overlap"),
        ("spans", [(0, 8, "PER")], [(0, 3)], "outside the judged ranges"),
        ("spans", [], [], "at least one"),
        ("tags", ["PER"], None, "1 tags for 5 words"),
        ("tags", [None] * 5, None, "no word has a tag"),
    ],
)
def test_an_illegal_answer_is_refused_with_its_cause(task, value, ranges, cause):
    with pytest.raises(DreamlabelError, match=cause):
        check(task, value, ranges)


def test_neighbouring_entities_stay_apart_through_the_states():
    answer = check("spans", [(9, 11, "PER"), {"start": 0, "end": 8, "label": "per"}])
    assert allowed_tags(answer) == ["B-PER", "I-PER", "B-PER", "O", "O"]
    passage = SPANS.passages(ITEM)[0]
    states = SPANS.target(answer, passage, LABELS).argmax(axis=1)
    assert SPANS.value(states, passage, LABELS) == [(0, 8, "PER"), (9, 11, "PER")]


def test_unjudged_words_are_unknown_and_may_hold_the_start_of_an_entity():
    assert allowed_tags(check("spans", [(4, 8, "PER")], [(4, 11)])) == ["?", "B-PER|I-PER", "O", "?", "?"]


def test_spans_inside_one_word_teach_a_legal_path():
    assert allowed_tags(check("spans", [(0, 1, "LOC"), (1, 8, "PER")])) == ["B-LOC", "B-PER", "O", "O", "O"]


@pytest.mark.parametrize(("length", "paths"), [(1, 2), (2, 5), (3, 13), (4, 34)])
def test_the_bio_rules_admit_the_known_number_of_paths(length, paths):
    first, steps = SPANS.legal_steps(["PER"])
    assert (first @ np.linalg.matrix_power(steps.astype(int), length - 1)).sum() == paths


def test_a_later_answer_replaces_only_its_own_ranges():
    first, second = check("spans", [(0, 8, "PER")], [(0, 8)]), check("spans", [(17, 21, "LOC")], [(9, 21)])
    both = SPANS.merge(first, second, ITEM)
    assert both == Answer([Span(0, 8, "PER"), Span(17, 21, "LOC")])
    assert SPANS.merge(both, check("spans", [], [(17, 21)]), ITEM) == Answer([Span(0, 8, "PER")])


def test_tags_round_trip_with_unjudged_words():
    answer = check("tags", ["PER", None, "PER", None, "LOC"])
    assert answer.ranges == ((0, 3), (9, 11), (17, 21))
    assert TAGS.public(answer.value, ITEM) == ["PER", None, "PER", None, "LOC"]
    assert check("tags", ["PER"] * 5).ranges is None


def test_tags_outside_the_asked_ranges_are_not_taken():
    assert check("tags", ["PER"] * 5, [(4, 8)]) == Answer([Span(4, 8, "PER")], ((4, 8),))


def test_letter_case_matters_only_between_labels_that_differ_by_it():
    labels = LabelSet(["a", "A", "Spam"])
    assert [labels.resolve(name) for name in ("a", "A", " SPAM ")] == ["a", "A", "Spam"]


def test_too_many_labels_are_refused():
    with pytest.raises(DreamlabelError, match="limit"):
        LabelSet(range(MOST_LABELS + 1))
