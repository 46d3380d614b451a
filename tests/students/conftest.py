import numpy as np
import pytest


@pytest.fixture
def regimes(rng):
    """40 sequences of a state that changes over time, in every form, and their tags."""
    forms, tags = {"vectors": [], "timed": [], "symbols": [], "features": []}, []
    for length in rng.integers(1, 10, 40):
        gaps = rng.choice([0.1, 5.0], length)
        states = np.cumsum(rng.random(length) < (1 - np.exp(-gaps)) / 2) % 2
        vectors, symbols = rng.normal(size=(length, 3)) + 3 * states[:, None], rng.integers(0, 3, length)
        forms["vectors"].append(vectors)
        forms["timed"].append((vectors, np.cumsum(gaps)))
        forms["symbols"].append(symbols + 10**12 * states)
        forms["features"].append([{"s": str(s + 3 * y)} for s, y in zip(symbols, states, strict=True)])
        tags.append(["ab"[state] for state in states])
    return forms, tags
