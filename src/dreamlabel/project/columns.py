"""The columns that a card shows beside the text."""

from collections.abc import Iterable

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Item
from dreamlabel.formats.tables.values import to_cell
from dreamlabel.store.store import Store


def set_shown(store: Store, names: object) -> None:
    """A project with no items yet cannot check the names."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    given = [name for name in listed if isinstance(name, str)]
    if len(given) + listed.count(None) < len(listed):
        raise DreamlabelError(f"show takes a list of column names, not {shorten(names)}.")
    with located("--show"):
        found = map(store.subsets.column_named, given) if len(store.items) else given
        store.settings.show = list(dict.fromkeys(found)) or None


def shown_columns(store: Store, item: Item) -> dict[str, str]:
    """Those that are filled, in the chosen order. Another file may spell a name in another letter case."""
    if not (names := store.settings.show):
        return {}
    folded = {name.casefold(): value for name, value in item.columns.items()}
    cells = {name: to_cell(item.columns.get(name, folded.get(name.casefold()))) for name in names}
    return {name: cell for name, cell in cells.items() if cell.strip()}
