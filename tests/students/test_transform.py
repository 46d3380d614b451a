import numpy as np
import pytest

from dreamlabel.students.transform import WORD_LENGTH, Transform


@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize("shape", [(1, 64), (5, 64), (5, 2), (200, 64)])
def test_constant_columns_and_tiny_pools_stay_finite(shape, by_word, rng):
    sample = rng.normal(size=shape)
    sample[:, 0] = 3
    transform = Transform.fit(sample, by_word=by_word)
    assert np.isfinite(transform(np.vstack([sample, rng.normal(size=shape)]))).all()


def test_word_flags_pass_unchanged_and_the_rest_gets_one_length(rng):
    sample = np.c_[rng.normal(size=(5000, 40)), rng.integers(2, size=(5000, 3))]
    result = Transform.fit(sample, by_word=True, flags=3)(sample)
    assert (result[:, 40:] == sample[:, 40:]).all()
    assert np.linalg.norm(result[:, :40], axis=1) == pytest.approx(WORD_LENGTH, rel=1e-4)


def test_a_few_columns_keep_their_distance_from_the_centre():
    line = np.arange(5.0)[:, None]
    assert (np.diff(Transform.fit(line, by_word=False)(line)[:, 0]) > 0).all()
