"""What holds for every encoder."""

import numpy as np
import pytest

from dreamlabel.core.items import Passage
from dreamlabel.encoders import base, cached, load_encoder
from dreamlabel.encoders.joined import parts_of

AWKWARD = [
    "Ana left.",
    "",
    " ",
    "\u200b",
    "a \u200b b",
    "😀 Oslo",
    "日米会談",
    "a\0b",
    "<pad> [SEP]",
]


@pytest.fixture(params=["offline", "words", "bert", "roberta", "modernbert", "bert+words"])
def name(request):
    parts = request.param.split("+")
    return "+".join(str(request.getfixturevalue(part)) if "bert" in part else part for part in parts)


@pytest.fixture(params=[False, True], ids=["documents", "words"])
def encoder(request, name):
    return load_encoder(name, by_word=request.param)


def test_every_text_and_word_gets_a_vector(encoder, passages):
    given = passages(*AWKWARD, "see " + "x" * 10_000)
    given.append(Passage("\ud83d x", ((0, 1), (2, 3))))
    vectors = encoder.encode(given)
    assert vectors.values.dtype == np.float16
    assert vectors.lengths.tolist() == [len(p.words) if encoder.by_word else 1 for p in given]
    norms = np.linalg.norm(vectors.values[:, : -encoder.flags or None].astype(float), axis=1)
    assert np.isfinite(norms).all() and norms.min() > 0.5
    if not encoder.by_word:
        assert norms**2 == pytest.approx(len(parts_of(encoder)), abs=2e-3)
    for _ in "fresh", "stored":
        assert np.array_equal(cached(encoder).encode(given).values, vectors.values)


def test_a_vector_does_not_depend_on_its_company(encoder, passages, rng, monkeypatch):
    monkeypatch.setattr(base, "CHUNK_PASSAGES", 16)
    given = passages(*(" ".join(rng.choice(["a", "Bo", "c."], size)) for size in range(1, 41)))
    together = encoder.encode(given)
    for index, passage in enumerate(given):
        # Some processors sum a small product in another order, which can move the last bit.
        np.testing.assert_allclose(encoder.encode([passage])[0], together[index], rtol=1e-3, atol=1e-5)


def test_the_end_of_a_long_text_is_read(encoder, passages):
    vectors = encoder.encode(passages("so " * 600 + "Ana left", "so " * 600 + "Bob left"))
    row = -2 if encoder.by_word else 0
    assert not np.array_equal(vectors[0][row], vectors[1][row])


def test_the_given_words_are_used_even_inside_a_token(name):
    encoder = load_encoder(name, by_word=True)
    vectors = encoder.encode([Passage("pumpA7inlet", ((0, 4), (4, 6), (6, 11)))])
    capital = vectors.values[:, -encoder.flags]
    assert capital.tolist() == [0, 1, 0]
    assert set(vectors.values[:, -encoder.flags :].ravel()) == {0, 1}
    assert len(np.unique(vectors.values[:, : -encoder.flags], axis=0)) == 3


def test_progress_counts_passages(passages):
    reports = []
    encoder = load_encoder("offline", by_word=False)
    encoder.encode(passages(*["a"] * 600), lambda _, done, total: reports.append((done, total)))
    assert reports == [(0, 600), (256, 600), (512, 600), (600, 600)]
