"""What someone types to narrow a list: an item's id, or words."""

from collections.abc import Iterator
from unicodedata import normalize

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.store.items import Stored
from dreamlabel.store.notes import Note
from dreamlabel.store.store import Store

LONGEST_QUERY = 1000  # characters


def folded(text: str) -> str:
    return normalize("NFC", text.casefold())


class Query:
    """A text fits if it has this id, or every word: in any letter case, on its own or inside another."""

    def __init__(self, store: Store, text: str = "") -> None:
        if not isinstance(text, str) or len(text) > LONGEST_QUERY:
            raise DreamlabelError(f"a query has up to {LONGEST_QUERY:,} characters, not {shorten(text)}.")
        self._store, self.words = store, folded(text).split()
        self.named = store.items.find(text.strip()) if self.words else None

    def names(self, original: int) -> bool:
        return self.named is not None and self.named.original == original

    def fits(self, original: int, text: str) -> bool:
        return not self.words or self.names(original) or all(map(folded(text).__contains__, self.words))

    def item(self, original: int) -> Stored:
        """As which a text is listed. The id may be a repeat's."""
        return self.named if self.named and self.names(original) else self._store.items.first(original)

    def place_in(self, text: str) -> int:
        """Near where its first word is, or 0."""
        return max(0, folded(text).find(self.words[0])) if self.words else 0

    def noted(self, flagged: bool) -> Iterator[tuple[Stored, Note]]:
        """The texts with a note or a flag that fit, by their own words or the note's."""
        for original, note in sorted(self._store.notes.every(), key=lambda each: not self.names(each[0])):
            if note.is_flagged or not flagged:
                stored = self.item(original)
                if self.fits(original, f"{stored.item.text}\n{note.text}"):
                    yield stored, note
