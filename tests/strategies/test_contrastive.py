import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from dreamlabel.strategies.contrastive import LEAST_PROBABILITY, contrastive


@pytest.mark.parametrize("task", ["classify", "multilabel", "tags"])
def test_each_row_is_set_against_its_nearest_known_rows(taught, task):
    view = taught(task)
    rows, known = view.vectors.values, view.vectors.rows(view.labelled)
    if task == "tags":
        view.targets.values[::3] = True
        known = np.delete(known, np.s_[::3])
    p = view.beliefs.marginals.values.reshape(len(rows), -1, view.targets.values.shape[1])
    nearest = known[cdist(rows, rows[known]).argsort(axis=1)[:, :4]]
    by_row = rel_entr(p[nearest], np.maximum(p[:, None], LEAST_PROBABILITY)).sum(axis=3).mean(axis=(1, 2))
    expected = view.vectors.like(by_row).mean()[view.open]
    assert contrastive(view, neighbours=4)[view.open] == pytest.approx(expected, rel=1e-3)
