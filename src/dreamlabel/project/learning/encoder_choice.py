"""Which encoder a project uses."""

from itertools import islice

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders import check_encoder_name, default_encoder, load_encoder
from dreamlabel.store.store import Store
from dreamlabel.students.catalogue import get_student

_SAMPLE = 200


def settle_encoder(store: Store) -> str:
    """The project's encoder. The first call with texts to go by chooses it."""
    if (name := store.settings.encoder) is None:
        step = max(1, len(store.items) // _SAMPLE)
        rows = islice(range(1, len(store.items) + 1, step), _SAMPLE)
        name = default_encoder([store.items.at(row).item.text for row in rows], by_word=store.task.by_word)
        store.settings.encoder = name
    return name


def change_encoder(store: Store, name: str) -> None:
    """A name that cannot be loaded changes nothing."""
    if (name := check_encoder_name(name)) != store.settings.encoder:
        if store.settings.model:
            raise DreamlabelError(
                f"the project started from a model that reads only the encoder {store.settings.encoder}. "
                "To use another, make a new project from `dreamlabel export --all`."
            )
        get_student(store.settings.student, store.task).check_encoder(name)
        revision = load_encoder(name, by_word=store.task.by_word).revision
        with store.transaction():
            store.settings.encoder, store.settings.revision, store.settings.encoded = (
                name,
                revision,
                False,
            )
