import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner
from dreamlabel.core.words import split_words

SPANS = {"task": "spans", "encoder": "offline"}


def test_strategies_share_their_start_and_repeats_do_not(simulate, blobs):
    result = simulate(*blobs, "random,margin,coverage", repeats=3)
    starts = {name: [picks[:5] for picks in curves.picks] for name, curves in result.strategies.items()}
    assert starts["random"] == starts["margin"] == starts["coverage"]
    assert len(set(map(tuple, starts["random"]))) == 3
    assert result["random"].runs[:, 0].tolist() == result["margin"].runs[:, 0].tolist()
    assert result["random"].picks != result["margin"].picks


def test_a_seed_fixes_a_run_whatever_else_is_run(simulate, blobs):
    alone = simulate(*blobs, "coverage", seed=3)["coverage"]
    among = simulate(*blobs, "margin,coverage", seed=3, repeats=3)["coverage"]
    assert np.array_equal(alone.runs, among.runs[:2])
    assert alone.picks == among.picks[:2] != simulate(*blobs, "coverage", seed=4)["coverage"].picks


def test_each_point_is_the_accuracy_of_a_learner_given_the_same_answers(simulate, blobs):
    (vectors, answers), (test, truth) = blobs
    curves = simulate(*blobs, "margin", initial=8, repeats=1)["margin"]
    learner, scores = Learner(vectors, ["a", "b", "c"], strategy="margin", audit=0), []
    for count, index in enumerate(curves.picks[0], 1):
        assert count <= 8 or learner.ask() == [index]
        learner.tell(index, answers[index])
        if count >= 8:
            scores.append(np.mean(np.array(learner.predict(test)) == truth))
    assert curves.cost.tolist() == list(range(8, 16))
    assert curves.runs[0] == pytest.approx(scores)


@pytest.mark.parametrize("strategy", ["margin", "coverage", "dream:goal=accuracy"])
def test_answers_that_were_never_asked_for_change_nothing(strategy, simulate, blobs, rng):
    (vectors, answers), test = blobs
    before = simulate(*blobs, strategy, budget=20, repeats=1)[strategy]
    scrambled = [
        label if at in before.picks[0] else rng.choice(list("abc")) for at, label in enumerate(answers)
    ]
    after = simulate((vectors, scrambled), test, strategy, budget=20, repeats=1)[strategy]
    assert scrambled != answers
    assert after.picks == before.picks
    assert np.array_equal(after.runs, before.runs)


def test_the_learner_hears_only_of_the_words_that_it_asked(simulate, sentences, monkeypatch):
    told, tell = [], Learner.tell

    def listen(learner, index, value, ranges):
        told.append((ranges, learner.ranges(index), learner.work(index)))
        tell(learner, index, value, ranges=ranges)

    monkeypatch.setattr(Learner, "tell", listen)
    curves = simulate(*sentences, "doubted-words", repeats=1, **SPANS)["doubted-words"]
    assert all(given == asked for given, asked, _ in told)
    assert curves.asked[0, -1] == sum(work.asked for *_, work in told[:15]) < curves.shown[0, -1]
    assert curves.asked[0, 0] == curves.shown[0, 0]


@pytest.mark.parametrize(("unit", "counts"), [("items", "items"), ("words", "shown"), ("asked", "asked")])
def test_no_point_costs_more_than_its_place_on_the_grid(unit, counts, simulate, sentences):
    budget = 14 if unit == "items" else 120
    result = simulate(*sentences, "random,sesal", unit=unit, budget=budget, batch=2, **SPANS)
    lengths = np.array([len(split_words(row["text"])) for row in sentences[0]])
    for curves in result.strategies.values():
        assert curves.cost[-1] == budget
        assert np.array_equal(curves.spent, getattr(curves, counts))
        assert (curves.spent <= curves.cost).all()
        assert curves.shown[:, -1].tolist() == [lengths[picks].sum() for picks in curves.picks]
        assert (curves.spent[:, -1] > budget - (1 if unit == "items" else lengths.max())).all()


def test_a_cost_function_sets_the_axis_and_leaves_the_ranking_alone(simulate, blobs):
    prices = 1 + np.arange(60) % 4 / 2
    priced = simulate(*blobs, "margin", unit=lambda work: prices[work.index], budget=30.5)
    counted = simulate(*blobs, "margin", budget=30)["margin"]
    assert priced.unit == "cost"
    for run, picks in enumerate(counted.picks):
        paid = np.searchsorted(np.cumsum(prices[picks]), priced["margin"].cost, side="right")
        assert priced["margin"].picks[run] == picks[: paid[-1]]
        assert priced["margin"].runs[run] == pytest.approx(counted.runs[run, paid - 5])


def test_ranking_per_cost_buys_cheaper_items_and_spares_the_baseline(simulate, blobs):
    result = simulate(*blobs, cost=lambda work: 1 if work.index % 2 else 100)
    assert all(index % 2 for picks in result["margin"].picks for index in picks[5:])
    assert result["random"].picks == simulate(*blobs)["random"].picks


def test_a_budget_in_words_is_told_only_to_a_strategy_that_weighs_length(simulate, sentences):
    names = "coverage,coverage:cost=words,coverage:cost=items,margin,margin:cost=words"
    picks = [
        curves.picks
        for curves in simulate(*sentences, names, unit="words", budget=150, **SPANS).strategies.values()
    ]
    assert picks[0] == picks[1] != picks[2] and picks[3] != picks[4]


def test_a_batch_holds_its_score_until_it_is_paid_and_the_last_is_cut_to_fit(simulate, blobs):
    curves = simulate(*blobs, batch=4)["margin"]
    assert curves.items[0].tolist() == [5] * 4 + [9] * 4 + [13] * 2 + [15]


@pytest.mark.parametrize("budget", [20, 10**9])
def test_a_budget_above_the_pool_ends_normally_and_keeps_its_last_point(budget, simulate, blobs):
    result = simulate(*blobs, pool=8, batch=10, budget=budget)
    for curves in result.strategies.values():
        assert curves.cost[:4].tolist() == [5, 6, 7, 8]
        assert curves.cost[-1] == budget
        assert (curves.items[:, 3:] == 8).all()
        assert (curves.runs[:, 3:] == curves.runs[:, -1:]).all()
    assert result.saved("margin") <= 3


def test_a_strategy_that_stops_asking_keeps_its_last_point(simulate, sentences):
    curves = simulate(*sentences, "sesal:threshold=0", **SPANS)["sesal:threshold=0"]
    assert curves.cost[-1] == 15
    assert (curves.items == 5).all()
    assert np.ptp(curves.runs, axis=1).max() == 0


def test_a_run_may_start_from_nothing(simulate, blobs):
    curves = simulate(*blobs, initial=0)["margin"]
    assert curves.items[0].tolist() == list(range(16))
    assert np.isfinite(curves.runs).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 4}, "initial items cost up to 5 items, which is over the budget of 4"),
        ({"budget": 10, "unit": "words"}, "words shown, which is over the budget of 10"),
        ({"budget": 0}, "budget must be"),
        ({"budget": 7.5}, "budget must be a whole number"),
        ({"budget": float("nan")}, "budget must be"),
        ({"unit": "word"}, "Did you mean 'words'"),
        ({"unit": lambda work: -1}, "a cost is 0 or more"),
        ({"cost": "time"}, "unknown cost"),
        ({"initial": -1}, "initial must be"),
        ({"batch": 0}, "batch must be"),
        ({"pool": 0}, "pool must be"),
        ({"repeats": 0}, "repeats must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"seed": -1}, "seed must be"),
        ({"audit": 2}, "audit must be"),
        ({"metric": "accuracy"}, "unknown spans metric"),
        ({"student": "softmax"}, "cannot learn spans"),
        ({"strategies": "margin,marginn"}, "Did you mean 'margin'"),
        ({"strategies": "sesal:threshold=-1"}, "threshold of sesal"),
        ({"strategies": " , "}, "at least one strategy"),
        ({"strategies": {"random": "margin"}}, "kept for the baseline"),
        ({"strategies": [lambda view: 0, lambda view: 1]}, "two strategies are called"),
    ],
)
def test_bad_settings_are_refused_before_any_encoding(settings, message, simulate, sentences):
    stages = []
    with pytest.raises(DreamlabelError, match=message):
        simulate(*sentences, progress=lambda stage, *_: stages.append(stage), **SPANS | settings)
    assert stages == []
