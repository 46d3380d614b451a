"""What the questions are for, beyond a good model: a label to find, some texts, the unsure."""

import time
from dataclasses import asdict, dataclass

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Subset


@dataclass(frozen=True)
class Focus:
    find: str | None = None
    only: Subset | None = None
    precision: float | None = None
    last_row: int = 0  # a ranking from before new texts came knows nothing of them

    @property
    def is_fair(self) -> bool:
        """Whether any open text may be asked, so that some can be drawn at random."""
        return self.find is None and self.only is None


def read_focus(store: Store) -> Focus:
    """The search follows a rename, and ends with its label. A limit ends with its import."""
    find, only = store.settings.find, store.settings.only
    label = find and store.label_changes.name_today(find["label"], find["after"])
    label = label if label in store.settings.labels else None
    subset = Subset(**only) if only else None
    if (
        subset
        and subset.last_row
        and all(one.first_row != subset.first_row for one in store.imports.with_items())
    ):
        subset = None
    return Focus(label, subset, store.settings.precision, store.items.last_row)


def set_find(store: Store, name: object) -> None:
    from dreamlabel.loop.finding import check_sought  # loads the learning code

    label = None if name is None else check_sought(name, store.task, store.label_set())
    if label != read_focus(store).find or label is None:
        _begin_search(store, label)


def set_only(store: Store, which: object) -> None:
    subset, now = None if which is None else _subset(store, which), read_focus(store)
    if subset != now.only or (subset is None and store.settings.only):
        store.settings.only = None if subset is None else asdict(subset)
        _begin_search(store, now.find)


def _begin_search(store: Store, label: str | None) -> None:
    store.settings.find = (
        None if label is None else {"label": label, "after": store.history.last_seq, "time": time.time()}
    )


def _subset(store: Store, which: object) -> Subset:
    if found := store.imports.named(which, store.imports.with_items()):
        return Subset(found.name, *found.rows)
    name, is_cell, value = str(which).partition("=")
    if not is_cell:
        raise DreamlabelError(
            f"{shorten(which)} is neither an import that brought texts, nor COLUMN=VALUE. "
            "`dreamlabel imports` lists the imports."
        )
    column = store.subsets.column_named(name)
    value = store.subsets.value_named(column, value)
    return Subset(f"{column}={value}", column=column, value=value)
