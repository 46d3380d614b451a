import numpy as np
import pytest

from dreamlabel.numerics import chosen_rows
from dreamlabel.numerics.chosen_rows import ChosenRows


@pytest.mark.parametrize("count", [0, 1, 6, 25])
def test_its_products_are_those_of_a_copy(count, rng, monkeypatch):
    monkeypatch.setattr(chosen_rows, "BLOCK_CELLS", 15)
    matrix, rows = rng.normal(size=(20, 5)), rng.integers(20, size=count)
    chosen, right, left = ChosenRows(matrix, rows), rng.normal(size=(5, 3)), rng.normal(size=(count, 3))
    np.testing.assert_allclose(chosen @ right, matrix[rows] @ right)
    np.testing.assert_allclose(chosen.summed(left), matrix[rows].T @ left)
