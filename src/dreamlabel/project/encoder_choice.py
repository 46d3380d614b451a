"""Which encoder a project uses when its user names none."""

from itertools import islice

from dreamlabel.encoders import default_encoder
from dreamlabel.project.store import Store

_SAMPLE = 200


def settle_encoder(store: Store) -> str:
    """The project's encoder. The first call with texts to go by chooses it for good."""
    if (name := store.settings["encoder"]) is None:
        step = max(1, len(store.items) // _SAMPLE)
        rows = islice(range(1, len(store.items) + 1, step), _SAMPLE)
        name = default_encoder([store.items.at(row).item.text for row in rows], by_word=store.task.by_word)
        store.settings["encoder"] = name
    return name
