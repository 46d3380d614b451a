"""Named annotators, and the secrets in their links."""

import json
import secrets
from collections.abc import Callable
from functools import cache
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.files import staged
from dreamlabel.store.folder import LINKS_FILE
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store

LONGEST_NAME = 60


@cache
def _parser() -> Callable[[bytes], dict[str, str]]:
    from pydantic import TypeAdapter  # slow to import, and most commands read no link

    return TypeAdapter(dict[str, str]).validate_json


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def holder_among(links: dict[str, str], secret: str) -> str | None:
    given = secret.encode(errors="replace")
    return next((name for name, own in links.items() if secrets.compare_digest(own.encode(), given)), None)


class Links:
    """Read afresh each time, so that a running server sees a link come and go."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / LINKS_FILE

    def holder(self, secret: str) -> str | None:
        return holder_among(self.read(), secret)

    def read(self) -> dict[str, str]:
        try:
            return _parser()(self._file.read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError:
            raise DreamlabelError(
                f"{self._file} is damaged. Delete it, and everyone gets a new link."
            ) from None

    def write(self, links: dict[str, str]) -> None:
        with staged(self._file, is_private=True) as draft:
            draft.write_text(json.dumps(links, indent=2), "utf-8")


class Team:
    def __init__(self, store: Store) -> None:
        self._store, self._links = store, Links(store.folder)

    @property
    def names(self) -> list[str]:
        """The owner comes first."""
        return [OWNER, *(self._store.settings.annotators or ())]

    def member(self, name: object) -> str:
        """The annotator of this name, in any letter case. None is the owner."""
        if (found := OWNER if name is None else self._find(name)) is None:
            raise unknown("annotator", name, self.names)
        return found

    def add(self, *names: object) -> dict[str, str]:
        """All of them, or none. Returns their secrets."""
        added = list(map(_checked, names))
        with self._store.transaction():
            for name in added:
                if found := self._find(name):
                    raise DreamlabelError(f"the annotator {found!r} is there already.")
                self._store.settings.annotators = [*self.names[1:], name]
            links = self._update_links()
        return {name: links[name] for name in added}

    def remove(self, name: object) -> None:
        """Their link stops working, and their answers stand."""
        with self._store.transaction():
            if (found := self.member(name)) == OWNER:
                raise DreamlabelError("the owner cannot be removed.")
            self._store.settings.annotators = [other for other in self.names[1:] if other != found]
            self._store.history.handouts.release(found)
            self._update_links()

    def renew(self, name: object) -> str:
        with self._store.transaction():
            found = self.member(name)
            return self._update_links(renewed=found)[found]

    def secrets(self) -> dict[str, str]:
        """Everyone's. A secret stays the same until it is renewed."""
        with self._store.transaction():
            return self._update_links()

    def colleagues(self) -> dict[str, str]:
        """The secrets of all but the owner. Unless a link is missing, it waits for no writer."""
        known = self._links.read()
        links = known if known.keys() >= set(self.names) else self.secrets()
        return {name: links[name] for name in self.names[1:] if name in links}

    def _update_links(self, renewed: str | None = None) -> dict[str, str]:
        """Call it in a transaction, which is the lock on the file."""
        known = self._links.read()
        kept = {name: own for name, own in known.items() if name != renewed}
        links = {name: kept.get(name) or new_secret() for name in self.names}
        if links != known:
            self._links.write(links)
        return links

    def _find(self, name: object) -> str | None:
        return next((known for known in self.names if known.casefold() == str(name).strip().casefold()), None)


def _checked(name: object) -> str:
    if isinstance(name, str) and 0 < len(name := name.strip()) <= LONGEST_NAME and name.isprintable():
        return name
    raise DreamlabelError(
        f"an annotator's name is 1 to {LONGEST_NAME} printable characters, not {shorten(name)}."
    )
