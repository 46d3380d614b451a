"""A project's guidelines: how to label, for its people and for a language model alike."""

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.prose import check_prose
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store

LONGEST = 50_000  # characters


def read(store: Store) -> str:
    return store.settings.guidelines or ""


def write(store: Store, annotator: str, text: str | None, was: str | None = None) -> None:
    """With `was`, only if that is what they still say."""
    if annotator != OWNER:
        raise DreamlabelError("only the project's owner can change the guidelines.")
    text = check_prose("the guidelines", "" if text is None else text, LONGEST)
    with store.transaction():
        if was is not None and read(store) not in (was, text):
            raise DreamlabelError(
                "the guidelines were changed while you were writing, so yours are not saved."
            )
        store.settings.guidelines = text or None
