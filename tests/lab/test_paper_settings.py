from itertools import product

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner, Model
from dreamlabel.core.bio import spans_from_tags
from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.tasks import get_task_with_scheme
from dreamlabel.core.words import join_tokens


def test_io_states_and_spans_agree_with_the_tag_reader_on_every_labelling():
    task, passage = get_task_with_scheme("spans:io"), Passage(*join_tokens(["w"] * 4))
    names = task.states(["a", "b"])
    for states in product(range(3), repeat=4):
        spans = task.value(np.array(states), passage, ["a", "b"])
        read = spans_from_tags(names[state] for state in states)
        assert spans == [(2 * start, 2 * end - 1, label) for start, end, label in read]
        assert np.array_equal(task.target(Answer(spans), passage, ["a", "b"]), np.eye(3)[list(states)])


@pytest.mark.parametrize("student", ["crf", "feature-crf", "hmm"])
def test_a_saved_io_model_joins_neighbours_that_bio_keeps_apart(student, tmp_path):
    text, spans = "saw Ana Bo", [(4, 7, "PER"), (8, 10, "PER")]
    for task, expected in ("spans", spans), ("spans:io", [(4, 10, "PER")]):
        learner = Learner([text] * 3, ["PER"], task=task, student=student, encoder="offline")
        for index in range(3):
            learner.tell(index, spans)
        learner.model().save(tmp_path)
        model = Model.load(tmp_path)
        assert (model.task, model.predict([text])) == ("spans", [expected])
        assert model.predict_proba([text])[0].round().tolist() == [[0], [1], [1]]
    with pytest.raises(DreamlabelError, match=r"is for the task spans:io, not spans\."):
        Learner([text], ["PER"], task="spans", model=model)


def test_results_hold_token_f1_and_the_length_of_each_pick(simulate, sentences, jsonl):
    files = [jsonl(name, rows) for name, rows in zip(("a.jsonl", "b.jsonl"), sentences, strict=True)]
    settings = {"task": "spans:io", "student": "feature-crf", "encoder": "offline", "budget": 8, "repeats": 1}
    by_entity, by_token = (simulate(*files, "random", metric=name, **settings) for name in ("f1", "token-f1"))
    entry, [picks] = by_entity.as_json()["baseline"], by_entity["random"].picks
    assert entry["final_token_f1"] == by_token["random"].finals.tolist() != [entry["final"]]
    assert entry["lengths"] == [[len(sentences[0][pick]["text"].split()) for pick in picks]]
    assert by_entity.settings["task"] == "spans:io"


def test_the_preset_chooses_only_what_is_not_named(simulate, sentences):
    settings = {"task": "spans", "preset": "paper", "encoder": "offline", "budget": 6, "repeats": 1}
    result = simulate(*sentences, None, **settings)
    assert list(result.strategies) == ["random", "total-token-entropy", "wake-dream"]
    assert (result.settings["student"], result.settings["encoder"]) == ("feature-crf", "offline")
    result = simulate(*sentences, "random", student="hmm", **settings)
    assert (list(result.strategies), result.settings["student"]) == (["random"], "hmm")
