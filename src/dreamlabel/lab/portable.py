"""What a worker needs of an encoder once the pool is encoded."""

from collections.abc import Sequence
from typing import Any

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import Encoder, cached


class PortableEncoder:
    """Remembers the few phrases that a learner encodes, and goes to a worker with those but no model."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self.revision = encoder.name, encoder.revision
        self.by_word, self.flags, self._encoder = encoder.by_word, encoder.flags, encoder
        self._known: dict[Passage, Any] = {}

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        if missing := [passage for passage in passages if passage not in self._known]:
            found = cached(self._encoder).encode(missing, progress)
            self._known |= {passage: found[at] for at, passage in enumerate(missing)}
        return Ragged.stack([self._known[passage] for passage in passages])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_encoder": None}
