import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.loop.word_questions import safe_threshold, spot_checks

TAGS = np.array(["a", "b", "c"])


@pytest.fixture
def corpus(rng):
    states = [rng.integers(3, size=rng.integers(4, 12)) for _ in range(200)]
    vectors = [4 * np.eye(3)[path] + rng.normal(size=(len(path), 3)) for path in states]
    return vectors, [TAGS[path].tolist() for path in states]


def run(corpus, strategy, rounds=20, batch=1, truth=None, audit=0):
    learner, log = Learner(corpus[0], TAGS, task="tags", strategy=strategy, audit=audit), []
    for _ in range(rounds):
        for index in learner.ask(batch):
            log.append((index, learner.ranges(index), learner.work(index)))
            learner.tell(index, (truth or corpus[1])[index], ranges=learner.ranges(index))
    return learner, log


def view_of(learner):
    return learner._picker.view(0)


def test_a_threshold_above_one_is_fusal(corpus):
    assert run(corpus, "sesal:threshold=1.01")[1] == run(corpus, "fusal")[1]


def test_a_threshold_of_zero_asks_nothing_once_there_is_a_model(corpus):
    learner, log = run(corpus, "sesal:threshold=0")
    assert len(log) == 1
    assert learner.ask(5) == []


def test_only_words_below_the_threshold_are_asked(corpus):
    learner, _ = run(corpus, "sesal:threshold=0.9", rounds=5)
    [index] = learner.ask()
    confidence = (
        1
        - engine_of(learner)
        .fitter.student()
        .believe(engine_of(learner).pool.vectors.take(np.array([index])))
        .doubts
    )
    asked = [word for start, end in learner.ranges(index) for word in range(start, end)]
    assert asked == np.flatnonzero(confidence < 0.9).tolist()
    assert [span.start for span in learner.suggest([index])[0].value] == asked
    assert 0 < learner.work(index).asked == len(asked) < learner.work(index).shown


def test_every_word_is_asked_during_the_delay(corpus):
    work = [work for _, _, work in run(corpus, "sesal:threshold=0.8:delay=60")[1]]
    before = np.cumsum([0] + [question.asked for question in work])[:-1]
    whole = np.array([question.asked == question.shown for question in work])
    assert whole[before < 60].all()
    assert not whole[before >= 60].any()


def test_audit_questions_are_asked_in_full(corpus):
    learner, log = run(corpus, "sesal:threshold=0.8", audit=0.25)
    audits = [work for index, _, work in log if learner.chosen_by(index) == "audit"]
    assert [work.asked for work in audits] == [work.shown for work in audits]
    assert len(audits) == 5


@pytest.mark.parametrize("strategy", ["doubted-words", "sesal:unasked=model", "sesal:threshold=auto"])
def test_the_tags_of_unasked_words_change_nothing(strategy, corpus):
    _, log = run(corpus, strategy)
    scrambled = [["a"] * len(tags) for tags in corpus[1]]
    for index, ranges, _ in log:
        for start, end in ranges:
            scrambled[index][start:end] = corpus[1][index][start:end]
    assert run(corpus, strategy, truth=scrambled)[1] == log


@pytest.mark.parametrize("unasked", ["unknown", "model"])
def test_unasked_words_are_taught_as_chosen_and_never_become_answers(unasked, corpus):
    learner, log = run(corpus, f"sesal:threshold=0.8:unasked={unasked}")
    asked, shown = (sum(getattr(work, count) for _, _, work in log) for count in ("asked", "shown"))
    taught = (view_of(learner).targets.values.sum(axis=1) == 1).sum()
    assert taught == (shown if unasked == "model" else asked)
    assert sum(len(answer.value) for answer in learner._fitter.answers.values()) == asked < shown


def test_model_tags_agree_with_the_answers_even_when_told_all_at_once(corpus):
    learner = Learner(corpus[0], TAGS, task="tags", strategy="sesal:unasked=model")
    for index in range(30):
        learner.tell(index, corpus[1][index], ranges=[(0, 3)])
    targets = view_of(learner).targets
    assert all(
        TAGS[targets[index][:3].argmax(axis=1)].tolist() == corpus[1][index][:3] for index in range(30)
    )
    assert (targets[29].sum(axis=1) == 1).all()


@pytest.mark.parametrize(("checked", "expected"), [(267, np.inf), (268, 0.9)])
def test_the_wilson_bound_needs_268_words_without_an_error(checked, expected):
    assert safe_threshold(np.full(checked, 0.9), np.ones(checked, bool)) == expected


def test_the_automatic_threshold_is_the_lowest_that_the_bound_allows(rng):
    confidences = np.round(1 - rng.random(3000) ** 6 / 2, 3)
    were_right = rng.random(3000) < confidences

    def bound(threshold, z=1.645):
        kept = were_right[confidences >= threshold]
        n, e = len(kept), 1 - kept.mean()
        return (e + z * z / (2 * n) + z * np.sqrt(e * (1 - e) / n + z * z / (4 * n * n))) / (1 + z * z / n)

    assert safe_threshold(confidences, were_right) == min(h for h in set(confidences) if bound(h) <= 0.01)


def test_the_automatic_threshold_asks_everything_until_the_model_has_earned_trust(corpus):
    clear = (
        [rows + 4 * (np.array(tags)[:, None] == TAGS) for rows, tags in zip(*corpus, strict=True)],
        corpus[1],
    )
    work = [work for _, _, work in run(clear, "random:threshold=auto", rounds=30, batch=5)[1]]
    assert all(question.asked == question.shown for question in work[:30])
    assert [question.asked <= 3 < question.shown for question in work[-20:]] == [True] * 20


def test_words_shown_and_words_asked_are_separate_costs(corpus):
    def mean_work(cost):
        work = [work for _, _, work in run(corpus, f"entropy:threshold=0.9:cost={cost}")[1][3:]]
        return np.mean([(question.shown, question.asked) for question in work], axis=0)

    items, words, asked = map(mean_work, ["items", "words", "asked"])
    assert words[0] < items[0]
    assert asked[1] < items[1]


def test_spot_checks_differ_between_sequences_of_one_length(rng):
    pool = engine_of(Learner([rng.normal(size=(10, 3)) for _ in range(400)], TAGS, task="tags")).pool
    checked = np.array([spot_checks(pool, index, seed=2) for index in range(400)])
    assert checked.mean(axis=0) == pytest.approx([0.05] * 10, abs=0.04)


def test_one_word_at_a_time_goes_from_the_least_confident_and_ends(corpus):
    learner, _ = run(corpus, "sesal:threshold=0.9", rounds=4)
    [index], asked = learner.ask(), []
    doubts = (
        engine_of(learner)
        .fitter.student()
        .believe(engine_of(learner).pool.vectors.take(np.array([index])))
        .doubts
    )
    while word := learner.next_word(index):
        learner.tell(index, corpus[1][index], ranges=[word])
        asked.append(word[0])
    assert asked[0] == doubts.argmax()
    assert len(set(asked)) == len(asked) < len(doubts)


@pytest.mark.parametrize("strategy", ["margin:delay=5", "fusal:threshold=0.5", "sesal:delay=1:delay=2"])
def test_a_parameter_that_would_be_ignored_is_refused(strategy):
    with pytest.raises(DreamlabelError, match=r"threshold|twice"):
        Learner(["a text"], TAGS, task="tags", strategy=strategy)
