import pytest

BILLING, DELIVERY = "invoice refund charged", "parcel courier late"


def test_scores_are_those_counted_by_hand(run, init, write, gold):
    init(gold("classify"))
    rows = [
        {"text": BILLING, "label": "BILLING"},
        {"text": BILLING, "label": "delivery"},
        {"text": gold("classify")[1]["text"], "label": "delivery"},
        {"text": DELIVERY, "label": "returns"},
        {"text": DELIVERY},
    ]
    result = run("evaluate", "p", write("test.jsonl", rows), "--json")
    assert result.json == {
        "metric": "accuracy",
        "score": 0.5,
        "items": 4,
        "accuracy": 0.5,
        "macro_f1": pytest.approx((2 / 3 + 1 / 2 + 0) / 3),
        "labels": {
            "billing": {"precision": 0.5, "recall": 1, "f1": pytest.approx(2 / 3), "support": 1},
            "delivery": {"precision": 0.5, "recall": 0.5, "f1": 0.5, "support": 2},
            "returns": {"precision": 0, "recall": 0, "f1": 0, "support": 1},
        },
    }
    for part in "left out: 1.", "is a miss: returns.", "trained on 1 of these 4 texts":
        assert part in result.err
    table = run("evaluate", "p", "test.jsonl").out.splitlines()
    assert "accuracy 0.500" in table[0]
    assert table[3].split() == ["billing", "0.500", "1.000", "0.667", "1"]


def test_text_outside_the_ranges_is_not_judged(run, init, write, gold):
    init(gold("spans"), task="spans")
    row = {"text": f"Ana in Oslo {BILLING}", "spans": [[0, 3, "PER"]]}
    whole = run("evaluate", "p", write("whole.jsonl", [row]), "--json").json
    part = run("evaluate", "p", write("part.jsonl", [row | {"ranges": [[0, 6]]}]), "--json").json
    assert whole["f1"] == pytest.approx(2 / 3)
    assert (part["f1"], list(part["labels"])) == (1, ["PER"])


def test_words_with_no_tag_are_not_judged(run, init, write, gold):
    init(gold("tags"), task="tags")
    row = {"text": f"Ana in Oslo {BILLING}", "tags": ["NAME", "NAME", None, None, None, None]}
    scores = run("evaluate", "p", write("test.jsonl", [row]), "--json").json
    assert (scores["accuracy"], scores["labels"]["NAME"]["precision"]) == (0.5, 1)


def test_a_file_that_cannot_be_judged_is_refused(refused, init, write, gold):
    init(gold("spans"), task="spans")
    assert "no row has spans labels" in refused("evaluate", "p", write("other.jsonl", gold("classify")))
    bad = write("bad.jsonl", [{"text": "Ana", "spans": [[0, 9, "PER"]]}])
    assert "bad.jsonl, line 1" in refused("evaluate", "p", bad)
