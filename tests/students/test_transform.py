import numpy as np
import pytest

from dreamlabel.students.transform import WORD_LENGTH, Transform, name_likeness


@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize("shape", [(1, 64), (5, 64), (5, 2), (200, 64)])
def test_constant_columns_and_tiny_pools_stay_finite(shape, by_word, rng):
    sample = rng.normal(size=shape)
    sample[:, 0] = 3
    transform = Transform.fit(sample, by_word=by_word)
    assert np.isfinite(transform(np.vstack([sample, rng.normal(size=shape)]))).all()


@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize("rows", [20, 200])
def test_constant_columns_hold_no_rounding_noise_for_a_scaler_to_blow_up(rows, by_word, rng):
    sample = rng.normal(size=(rows, 64)).astype(np.float16)
    sample[:, [7, 30]] = 0, 3
    assert not Transform.fit(sample, by_word=by_word)(sample)[:, [7, 30]].any()


def test_word_flags_pass_unchanged_and_the_rest_gets_one_length(rng):
    sample = np.c_[rng.normal(size=(5000, 40)), rng.integers(2, size=(5000, 3))]
    result = Transform.fit(sample, by_word=True, flags=3)(sample)
    assert (result[:, 40:] == sample[:, 40:]).all()
    assert np.linalg.norm(result[:, :40], axis=1) == pytest.approx(WORD_LENGTH, rel=1e-4)


def test_a_few_columns_keep_their_distance_from_the_centre():
    line = np.arange(5.0)[:, None]
    assert (np.diff(Transform.fit(line, by_word=False)(line)[:, 0]) > 0).all()


@pytest.mark.parametrize("by_word", [False, True])
def test_new_rows_are_pulled_toward_their_own_cluster(by_word, rng, monkeypatch):
    clusters = rng.integers(8, size=1000)
    rows = rng.normal(size=(8, 64))[clusters] + 2 * rng.normal(size=(1000, 64))

    def likeness_within_clusters():
        new = Transform.fit(rows[:800], by_word=by_word)(rows[800:])
        return (new @ new.T)[clusters[800:, None] == clusters[800:]].mean()

    pulled = likeness_within_clusters()
    monkeypatch.setattr("dreamlabel.students.transform.FEWEST_TO_PULL", 10**9)
    assert pulled > 1.2 * likeness_within_clusters()


def test_what_all_names_share_is_ignored(rng):
    names, sample = rng.normal(size=(3, 8)), rng.normal(size=(50, 8))
    assert name_likeness(names + rng.normal(size=8), sample) == pytest.approx(name_likeness(names, sample))
