import numpy as np
import pytest
from scipy.sparse import csr_array

from dreamlabel.numerics.narrowing import narrowed


@pytest.mark.parametrize("count", [0, 1, 4, 150, 400])
@pytest.mark.parametrize("width", [400, 2**60])
def test_it_keeps_just_the_columns_asked_for(count, width, rng):
    dense = rng.normal(size=(30, 400)) * (rng.random((30, 400)) < 0.1) * (rng.random((30, 1)) < 0.8)
    small, ids = csr_array(dense), np.sort(rng.choice(width, 400, replace=False))
    wide = csr_array((small.data, ids[small.indices], small.indptr), (30, width))
    asked = np.sort(rng.choice(400, count, replace=False))
    np.testing.assert_array_equal(narrowed(wide, ids[asked]).toarray(), dense[:, asked])
