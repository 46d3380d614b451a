"""What every strategy of the catalogue promises, for every task that it serves."""

import copy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.tasks import TASKS, get_task
from dreamlabel.loop.catalogue import ALIASES, STRATEGIES
from dreamlabel.loop.choice import choose_strategy
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.strategies import scoring
from dreamlabel.students.catalogue import STUDENTS, get_student

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MANUAL = Path(__file__).parents[2] / "docs/research.md"
CASES = [(name, task) for name, entry in STRATEGIES.items() for task in entry.tasks]
every_case = pytest.mark.parametrize(("name", "task"), CASES)
# Tags and spans differ only in their states, which most of the promises do not touch.
every_shape = pytest.mark.parametrize(("name", "task"), [case for case in CASES if case[1] != "spans"])


def make_data(task, classes, rng, dimension=8):
    """A vector, or three, near the centre of each item's class."""
    centres = 2 * np.random.default_rng(5).normal(size=(77, dimension))
    rows = centres[classes][:, None] + rng.normal(size=(len(classes), 3, dimension))
    return rows if TASKS[task].by_word else rows[:, 0]


def answer(task, label):
    return {"classify": label, "multilabel": [label], "spans": [(1, 3, label)], "tags": [label] * 3}[task]


def start(name, task, data, classes, answered, labels=3, **options):
    name += ":episodes=1:dream_length=2:dream_candidates=2:steps=1" * name.startswith("wake-dream")
    learner = Learner(data, range(labels), task=task, strategy=name, audit=0, **options)
    for index in range(answered):
        learner.tell(index, answer(task, classes[index]))
    return learner


def run(learner, task, classes, rounds, batch):
    asked = []
    for _ in range(rounds):
        picks = learner.ask(batch)
        for index in picks:
            learner.tell(index, answer(task, classes[index]))
        asked += picks
    return asked


def select(name, view, count):
    return choose_strategy(name, view.task, get_student(None, view.task)).strategy.select(view, count)


@every_case
def test_each_item_is_asked_once_until_none_is_left(name, task, rng):
    """From no answers, and with a label that never comes. The last batch is larger than what is left."""
    classes = np.arange(13) % 2
    # A threshold above 1 asks every word, so that no item is passed over for having no doubted one.
    learner = start(
        name + ":threshold=2" * TASKS[task].by_word, task, make_data(task, classes, rng), classes, 0
    )
    asked = run(learner, task, classes, 2, 5)
    assert len(asked) == 10
    assert sorted(asked + run(learner, task, classes, 1, 10)) == list(range(13))
    assert name in map(learner.chosen_by, engine_of(learner).fitter.answers)
    assert learner.ask(10) == []


@every_case
def test_a_batch_comes_when_all_answers_are_alike(name, task, rng):
    learner = start(name, task, make_data(task, np.arange(9) % 2, rng), [0] * 5, 0)
    for index in range(5):
        learner.tell(index, [] if task in ("spans", "multilabel") else answer(task, 0))
    assert learner.no_model
    assert sorted(learner.ask(4)) == [5, 6, 7, 8]


@every_shape
@pytest.mark.parametrize("answers", [0, 1])
def test_it_selects_before_there_is_a_model(name, task, taught, answers):
    view = taught(task, items=6, answers=answers)
    assert len(set(select(name, view, 4)) & set(view.open)) == 4


@every_case
def test_copies_give_different_items_and_the_same_for_a_seed(name, task, rng):
    classes = np.arange(12) % 2
    data = make_data(task, [0, 1], rng)[classes]
    name += ":threshold=2" * TASKS[task].by_word
    first, second = (start(name, task, data, classes, 2).ask(6) for _ in range(2))
    assert first == second
    assert len(set(first) - {0, 1}) == 6


@every_shape
def test_hidden_labels_change_no_choice(name, task, rng):
    classes = np.arange(16) % 3
    data = make_data(task, classes, rng)

    def choices(labels):
        # Every label passes through the learner and is taken back, so a leak would have something to show.
        learner = start(name, task, data, labels, 16)
        for index in range(3, 16):
            learner.forget(index)
        return run(learner, task, labels, 2, 2)

    asked = choices(classes)
    hidden = ~np.isin(np.arange(16), [0, 1, 2, *asked])
    assert choices((classes + hidden) % 3) == asked


@every_shape
def test_selecting_changes_neither_the_student_nor_the_pool(name, task, taught):
    view = taught(task, items=12, answers=6)

    def state():
        return view.student.weights, view.vectors.values, view.targets.values, view.beliefs.marginals.values

    before = copy.deepcopy(state())
    select(name, view, 3)
    assert all(map(np.array_equal, before, state()))


@every_shape
def test_blocks_of_any_size_give_the_same_picks(name, task, taught, monkeypatch):
    whole = select(name, taught(task, items=12, answers=6), 1)
    monkeypatch.setattr(scoring, "BLOCK_CELLS", 10)
    monkeypatch.setattr(scoring.blocks, "__defaults__", (3,))
    assert select(name, taught(task, items=12, answers=6), 1) == whole


@pytest.mark.parametrize(("name", "task"), [case for case in CASES if TASKS[case[1]].by_word])
def test_partial_answers_are_enough(name, task, rng):
    classes = np.arange(8) % 2
    learner = start(name + ":threshold=2", task, make_data(task, classes, rng), classes, 0)
    for index in range(4):
        learner.tell(index, [(1, 2, classes[index])], ranges=[(1, 2)])
    assert sorted(learner.ask(4)) == [4, 5, 6, 7]


@pytest.mark.parametrize("name", [name for name, task in CASES if task == "classify"])
def test_many_classes_of_which_few_were_seen(name, rng):
    classes = np.arange(40)
    learner = start(name, "classify", make_data("classify", classes, rng), classes, 10, labels=77)
    assert len(set(learner.ask(5)) - set(range(10))) == 5


@pytest.mark.parametrize(
    ("name", "task"), [case for case in CASES if case[0] != "random" and case[1] != "spans"]
)
def test_a_batch_avoids_near_copies_of_its_picks_and_of_pending_items(name, task, rng):
    """Ten unrelated items, each there twice. The answers are about others."""
    classes = np.arange(26) % 2
    shape = (16, 3, 64) if TASKS[task].by_word else (16, 64)
    sources = np.r_[:16, 6:16]
    data = rng.normal(size=shape)[sources] + rng.normal(size=(26, *shape[1:])) / 1000
    learner = start(name, task, data, classes, 6)
    first = learner.ask(2)
    assert len(set(sources[first + engine_of(learner).picker.rank(2, pending=first)])) == 4


@pytest.mark.parametrize("student", ["logistic", "gaussian-hmm"])
@pytest.mark.parametrize("name", STRATEGIES)
def test_a_student_without_gradients_is_served_or_refused_at_once(name, student, rng):
    entry, classes = STRATEGIES[name], np.arange(10) % 3
    for task in sorted({*entry.tasks} & {*STUDENTS[student].tasks}):
        data = make_data(task, classes, rng)
        if entry.needs:
            with pytest.raises(DreamlabelError, match=r"needs gradients.*margin"):
                start(name, task, data, classes, 0, student=student)
        else:
            whole = name + ":threshold=2" * TASKS[task].by_word
            assert sorted(start(whole, task, data, classes, 7, student=student).ask(3)) == [7, 8, 9]


NUMBERS = [
    (name, key)
    for name, entry in STRATEGIES.items()
    for key, parameter in entry.parameters.items()
    if type(parameter.default) in (int, float)
]


@pytest.mark.parametrize(("name", "key"), NUMBERS)
def test_a_number_out_of_range_is_refused(name, key):
    task = get_task(STRATEGIES[name].tasks[0])
    student = get_student(None, task)
    assert (
        choose_strategy(f"{name}:{key}={STRATEGIES[name].parameters[key].default}", task, student).name
        == name
    )
    for value in "-1", "1000000000", "nan", "inf", "many", "":
        with pytest.raises(DreamlabelError, match=f"{key} of {name}"):
            choose_strategy(f"{name}:{key}={value}", task, student)


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("density:base=marign", "Did you mean 'margin'"),
        ("density:base=badge", "badge does not. These do: .*margin"),
        ("density:base=density", "density does not"),
        ("density:base=token-entropy", "must score classify items"),
        ("density:base=fisher", "with the student plain"),
        ("density:base=kl:members=1", "members of density"),
        ("density:members=3", "unknown parameter of density"),
        ("density:similarity=manhattan", "'cosine', 'euclidean' or 'kl'"),
        ("total-kl", "does not serve classify"),
    ],
)
def test_a_misfit_is_refused_with_what_would_fit(wanted, message):
    student = replace(STUDENTS["softmax"], name="plain", offers=frozenset())
    with pytest.raises(DreamlabelError, match=message):
        choose_strategy(wanted, get_task("classify"), student)


@pytest.mark.parametrize("base", [name for name, entry in STRATEGIES.items() if entry.can_be_base])
def test_density_builds_on_any_score(base, taught):
    view = taught("tags", items=10, answers=6)
    assert sorted(select(f"density:base={base}", view, 4)) == [6, 7, 8, 9]


def test_aliases_lead_to_strategies():
    task = get_task("tags")
    for alias, name in ALIASES.items():
        assert choose_strategy(alias.upper(), task, get_student(None, task)).name == name
    assert not ALIASES.keys() & STRATEGIES.keys()


def test_the_manual_lists_every_name_and_parameter():
    section = MANUAL.read_text("utf-8").partition("\n## Strategies\n")[2]
    rows = [line.split("|")[1:] for line in section.splitlines() if line.startswith("| `")]
    for name, entry in STRATEGIES.items():
        parameters = next((row[2] for row in rows if f"`{name}`" in row[0]), None)
        assert parameters is not None, name
        assert all(f"`{key}" in parameters for key in entry.parameters), name


def test_the_manuals_own_strategy_picks_the_questions():
    section, names = MANUAL.read_text("utf-8").partition("### Your own strategy")[2], {}
    exec(section.split("```python\n")[1].split("```")[0], names)
    learner = names["learner"]
    assert {learner.chosen_by(index) for index in learner.ask(5)} == {"doubted_and_new"}


def test_the_catalogue_imports_no_heavy_library():
    code = "import sys, dreamlabel.loop.catalogue; print({'numba', 'sklearn', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
