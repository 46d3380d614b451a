"""What a policy knows of a candidate. Each signal means the same on any task and any label set."""

from typing import NamedTuple

import numpy as np

from dreamlabel.strategies.coverage import Coverage, passage_costs
from dreamlabel.strategies.scoring import slices
from dreamlabel.strategies.view import View
from dreamlabel.students.advice import alone
from dreamlabel.students.base import label_table
from dreamlabel.students.beliefs import LabelBeliefs


class Wording(NamedTuple):
    """What a text is when the signal is high, or low. Each follows both "It is" and "texts that are"."""

    high: str
    low: str


# Coverage comes first: it alone changes as a batch fills.
SIGNALS = {
    "coverage": Wording("like many that the model is unsure of", "close to what is already known"),
    "doubt": Wording("hard for the model", "easy for the model"),
    "entropy": Wording("open to many labels", "open to few labels"),
    "density": Wording("typical of your texts", "unusual"),
    "novelty": Wording("unlike those answered", "like those answered"),
    "rarity": Wording("likely to have a label with few answers", "likely to have a common label"),
    "length": Wording("long", "quick to answer"),
    "dispute": Wording("guessed otherwise than the model would", "guessed as the model would"),
}


def steady_signals(view: View, found: Coverage) -> np.ndarray:
    """(candidates, signals after the first), each standardised over the candidates."""
    beliefs, candidates = view.beliefs, found.candidates
    probes, answered = found.probes.values, found.answered
    nearest_answer = np.concatenate(
        [(probes[part] @ answered.T).max(axis=1, initial=-1) for part in slices(len(probes), len(answered))]
    )
    signals = [
        view.vectors.like(beliefs.doubts).take(candidates).sum() / found.costs,
        beliefs.position_entropies.take(candidates).sum() / found.costs,
        found.reach.mean(axis=1),
        -found.probes.like(nearest_answer).mean(),
        _rarity(view, candidates),
        np.log(found.costs),
        _dispute(view, candidates) / found.costs,
    ]
    return standardise(np.column_stack(signals))


def _rarity(view: View, candidates: np.ndarray) -> np.ndarray:
    """The expected surprise of a candidate's labels, given how often the answers use each."""
    if isinstance(view.beliefs, LabelBeliefs):
        present = view.beliefs.present[candidates]
        uses = label_table(view.targets)[0].reshape(-1, present.shape[1]).sum(axis=0) + 1
        return present @ -np.log(uses / uses.sum()) / np.maximum(present.sum(axis=1), 1e-9)
    uses = view.targets.values[view.targets.values.sum(axis=1) == 1].sum(axis=0) + 1
    marginals = view.beliefs.marginals.take(candidates)
    return marginals.like(marginals.values @ -np.log(uses / uses.sum())).mean()


def _dispute(view: View, candidates: np.ndarray) -> np.ndarray:
    """How much probability the guesses move, from what the student would believe alone."""
    if not view.is_advised:
        return np.zeros(len(candidates))
    own = alone(view.student).believe(view.vectors.take(candidates)).marginals
    return own.like(np.abs(own.values - view.beliefs.marginals.take(candidates).values).sum(axis=1)).sum()


def costs_vary(view: View) -> bool:
    return bool(np.ptp(passage_costs(view)) > 0)


def telling(costs_vary: bool, is_advised: bool = False) -> np.ndarray:
    """Which signals can tell items apart. Length needs costs that differ, and dispute needs guesses."""
    return np.array([{"length": costs_vary, "dispute": is_advised}.get(name, True) for name in SIGNALS])


def standardise(values: np.ndarray) -> np.ndarray:
    values = values.astype(np.float64)
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6 * (1 + np.abs(values).mean(axis=0)))
