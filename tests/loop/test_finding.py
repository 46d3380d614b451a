from math import comb

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from topics import texts_about

from dreamlabel import DreamlabelError, Learner, lab
from dreamlabel.loop.quality.recall import chance_of_so_few, most_left, most_missed, search_of
from dreamlabel.strategies.word_index import WordIndex

TRUTH = texts_about(["billing"] + 19 * ["delivery"], 600, muddled=0)


def plain_chance(hits, unread, left):
    """Every run of latest texts, with the hypergeometric sum written out."""
    chances = []
    for length in range(1, len(hits) + 1):
        seen, texts = int(hits[-length:].sum()), unread + length
        ways = sum(comb(left + seen, k) * comb(texts - left - seen, length - k) for k in range(seen + 1))
        chances.append(ways / comb(texts, length))
    return min(chances)


def test_the_stopping_test_is_the_published_one(rng):
    low = 0
    for _ in range(40):
        hits = rng.random(60) < np.linspace(0.6, 0, 60) ** 2
        unread, left = int(rng.integers(10, 80)), int(rng.integers(1, 10))
        plain, ours = plain_chance(hits, unread, left), chance_of_so_few(hits, unread, left)
        assert min(ours, 0.3) == pytest.approx(min(plain, 0.3))
        assert most_left(hits, unread) == max(
            k for k in range(unread + 1) if plain_chance(hits, unread, k) >= 0.05
        )
        low += plain < 0.05
    assert 5 < low < 35


def test_recall_is_exact_at_its_edge():
    assert [most_missed(found, 0.95) for found in (18, 19, 37, 38, 57)] == [0, 1, 1, 2, 3]


def test_texts_that_were_not_drawn_by_rank_say_nothing_of_the_rest():
    search = search_of("a", [True] * 30 + [False] * 500, [], 200)
    assert (search.found, search.read, search.left, search.most_left) == (30, 530, None, 200)
    assert search.curve[-1] == (530, 30)


def test_the_index_is_tf_idf_of_stems_and_their_pairs():
    texts = [*list(TRUTH)[:80], "Refunds REFUNDED", "", "東京タワー", "東京駅"]
    index = WordIndex()
    for first in range(0, len(texts), 30):
        index.add(texts[first : first + 30])

    def stems(text):
        return [word[:6] for word in text.split()] if text.isascii() else list(text)

    plain = TfidfVectorizer(tokenizer=stems, token_pattern=None, ngram_range=(1, 2), binary=True)
    ours, theirs = ((rows @ rows.T).toarray() for rows in (index.rows, plain.fit_transform(texts[:-2])))
    texts_apart = ~np.eye(len(texts) - 2, dtype=bool)
    assert ours[:-2, :-2][texts_apart] == pytest.approx(theirs[texts_apart], abs=0.01)
    assert ours[-1, -2] > 0.2


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_a_learner_finds_the_hits_long_before_the_end(task):
    texts, labels = list(TRUTH), {"billing": "an invoice or a refund", "delivery": None}
    learner = Learner(texts, labels, task=task, encoder="offline", find="Billing")
    for _ in range(12):
        for index in learner.ask(5):
            assert learner.chosen_by(index) == "find"
            learner.tell(index, TRUTH[texts[index]] if task == "classify" else [TRUTH[texts[index]]])
    search = learner.search()
    assert (search.found, search.read, search.unread) == (list(TRUTH.values()).count("billing"), 60, 540)
    assert search.left <= search.most_left < 100
    learner.add(["one more invoice"])
    assert learner.search().most_left == 541


def test_a_search_needs_a_known_label_and_whole_texts():
    with pytest.raises(DreamlabelError, match="unknown label to find"):
        Learner(["a", "b"], ["x", "y"], encoder="offline", find="z")
    with pytest.raises(DreamlabelError, match="not spans"):
        Learner(["a", "b"], ["x"], task="spans", encoder="offline", find="x")


def test_a_simulation_gives_recall_curves_and_the_share_read(tmp_path):
    result = lab.simulate(
        (list(TRUTH), list(TRUTH.values())), find="billing", encoder="offline", batch=20, repeats=2, jobs=1
    )
    assert (result.metric, result["find"].cost[-1]) == ("recall", 600)
    is_hit = np.array([label == "billing" for label in TRUTH.values()])
    for name in "find", "random":
        for picks, outcome in zip(result[name].picks, result[name].searches, strict=True):
            found = np.cumsum(is_hit[picks]) / is_hit.sum()
            assert outcome.needed == (np.argmax(found >= 0.95) + 1) / 600
            assert outcome.recall == found[round(600 * outcome.stopped) - 1]
        assert result[name].finals.tolist() == [1, 1]
    assert result["find"].searches[0].needed < 0.3 < 0.7 < result["random"].searches[0].needed
    lab.write_report(result, tmp_path / "report.html")
    assert "read to reach 95%" in (tmp_path / "report.html").read_text()
    with pytest.raises(DreamlabelError, match="--test, or a label"):
        lab.simulate((list(TRUTH), list(TRUTH.values())))
