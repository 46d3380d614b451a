"""Making a project, whole or not at all."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.progress import Progress
from dreamlabel.core.settings import share, whole_number
from dreamlabel.core.tasks import get_task
from dreamlabel.encoders.function import FUNCTION, not_storable
from dreamlabel.loop.audit import DEFAULT_AUDIT
from dreamlabel.loop.catalogue import DEFAULT_STRATEGY
from dreamlabel.loop.choice import split_policy
from dreamlabel.loop.presets import get_preset
from dreamlabel.loop.recipe import Recipe
from dreamlabel.models.warm import Earlier
from dreamlabel.project.columns import set_shown
from dreamlabel.project.file_answers import Imported
from dreamlabel.project.importing import import_items
from dreamlabel.project.learning.encoder_choice import settle_encoder
from dreamlabel.project.relabelling import add_labels
from dreamlabel.project.sources import read_source
from dreamlabel.store.folder import new_file, refuse_to_replace
from dreamlabel.store.kept_model import keep_model
from dreamlabel.store.kept_policy import KeptPolicy, PolicySource
from dreamlabel.store.store import Store
from dreamlabel.students.catalogue import Form, get_student


@contextmanager
def drafted(
    folder: Path,
    task: str,
    labels: Iterable[Any] | None,
    *,
    encoder: str | None = None,
    student: str | None = None,
    strategy: str | None = None,
    model: tuple[Earlier, str] | None = None,
    policy: PolicySource | None = None,
    preset: str | None = None,
    audit: float = DEFAULT_AUDIT,
    seed: int = 0,
    show: Iterable[str] = (),
) -> Iterator[Store]:
    """A new store to fill. It becomes the project in `folder` only if the block succeeds.

    `model` is an earlier one, with the name to remember it by.
    """
    refuse_to_replace(folder, advice := "Use `dreamlabel add`, or name a new folder.")
    if not isinstance(strategy, str | None) or not isinstance(student, str | None):
        raise DreamlabelError("a project takes its strategy and student by name. Use a Learner for your own.")
    known = LabelSet(() if labels is None else labels)
    is_declared, chosen = bool(known.names), get_preset(preset, get_task(task))
    earlier, earlier_name = model or (None, "")
    recipe = Recipe.of(get_task(task), Form.TEXTS, student, encoder, earlier, chosen)
    if callable(recipe.encoder) or recipe.encoder == FUNCTION:
        raise not_storable()
    if (warm := recipe.warm) is not None:
        warm.check_labels(known.names)
        known = known if is_declared else LabelSet(warm.parts.labels)
    if strategy is None:
        strategy = DEFAULT_STRATEGY if chosen is None else chosen.strategy
    strategy, policy = split_policy(strategy, policy)
    settings = {
        "task": task,
        "labels": known.names,
        "descriptions": known.descriptions,
        "labels_declared": is_declared,
        "encoder": recipe.encoder,
        "student": recipe.kind.name,
        "strategy": strategy,
        "audit": share("audit", audit),
        "seed": whole_number("seed", seed),
        "nonce": token_hex(8),
    }
    with new_file(folder) as draft, closing(Store.create(draft, folder, settings)) as store:
        KeptPolicy(store).begin(policy)
        if warm is not None:
            keep_model(store, warm.parts, earlier_name)
        yield store
        set_shown(store, show)
        store.database.settle()
        refuse_to_replace(folder, advice)  # another command may have made one meanwhile


def make_project(
    folder: Path,
    files: Sequence[Path],
    reading: dict[str, Any],
    descriptions: Iterable[tuple[str, str]],
    progress: Progress,
    **choices: Any,
) -> Imported:
    """Create and import in one step, so that bad input leaves no folder."""
    with drafted(folder, **choices) as store:
        if store.task.name == "classify" and len(labels := store.settings.labels) == 1:
            raise DreamlabelError(
                f"classify chooses between labels, but there is only {labels[0]!r}. "
                "Give at least two, joined by commas with no space: spam,other."
            )
        imported = import_items(store, (read_source(store, file, reading) for file in files), progress)
        with located("--describe"):  # after the import, since the files may bring the labels
            add_labels(store, [], descriptions)
        chosen = "" if store.settings.encoder else ", to suit the texts (--encoder picks another, or offline)"
        imported.notes.append(f"Encoder: {settle_encoder(store)}{chosen}.")
        if not get_student(student := store.settings.student, store.task).is_storable:
            warnings.warn(
                f"the student {student} cannot be saved: `predict` will need the project itself.",
                stacklevel=2,
            )
    with Store.open(folder) as store:
        store.back_up_if_due()
    return imported
