"""What a student reads beside the transformed vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.offline import static_word_vectors
from dreamlabel.encoders.static import WORDS, look_up
from dreamlabel.numerics.symbols import word_symbols
from dreamlabel.students.base import FEATURES, STRINGS, SYMBOLS
from dreamlabel.students.catalogue import Extra, Form, StudentKind
from dreamlabel.students.word_features import word_features


def extras_for(kind: StudentKind, form: Form, passages: Sequence[Passage], given: Ragged) -> dict[str, Any]:
    """`given` is untransformed. It is left as it is, since learners with other students may share it."""
    if kind.extra is Extra.WORD_VECTORS:
        # Of the encoders that it accepts, only the offline one brings no words.
        return {WORDS: given.extras[WORDS] if given.extras else look_up(passages, static_word_vectors)}
    if kind.extra is Extra.WORD_FEATURES:
        return {FEATURES: word_features(passages)}
    if kind.extra is Extra.WORD_SYMBOLS and form is Form.TEXTS:
        return {SYMBOLS: word_symbols(passages)}
    if kind.instance is None:
        return {} if kind.is_estimator or form is Form.TEXTS else dict(given.extras)
    # A user's own classifier was chosen for the data as the user has it.
    if Form.VECTORS not in kind.reads:
        return {STRINGS: np.array([passage.text for passage in passages], object)}
    return {} if form is Form.TEXTS else {FEATURES: given.extras.get(FEATURES, given.values)}
