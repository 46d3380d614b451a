"""How the search for a label stands. It loads no model."""

from dreamlabel.loop.audit import AUDIT, FIND
from dreamlabel.loop.quality.recall import Search, search_of
from dreamlabel.project.cohorts import last_arrival
from dreamlabel.project.focus import Focus
from dreamlabel.project.new_labels import added_labels
from dreamlabel.store.store import Store


def read_search(store: Store, focus: Focus) -> Search | None:
    """Only questions that were picked from all of today's texts, for this label, say what is left."""
    if (label := focus.find) is None or (find := store.settings.find) is None:
        return None
    texts = None if focus.only is None else set(store.subsets.texts(focus.only).tolist())
    came = max(find["time"], last_arrival(store, focus.only.last_row if focus.only else None))
    known_from, earlier, searched = added_labels(store).get(label, 0), list[bool](), list[bool]()
    read = set[int]()
    for original, value, changed, seq, chosen_by, time in store.reports.first_answers():
        is_hit = label in store.task.labels_in(value)
        if (texts is None or original in texts) and (is_hit or changed > known_from):
            read.add(original)
            is_searched = chosen_by in (FIND, AUDIT, "random") and seq > find["after"] and time > came
            (searched if is_searched else earlier).append(is_hit)
    total = store.items.distinct() if texts is None else len(texts)
    aside = {*store.subsets.skipped(), *(original for original, _ in store.history.handouts.reserved())}
    aside = {original for original in aside if (texts is None or original in texts) and original not in read}
    return search_of(label, earlier, searched, total - len(read), len(aside))
