"""Making a project, whole or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.settings import share, whole_number
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.audit import DEFAULT_AUDIT
from dreamlabel.loop.catalogue import DEFAULT_STRATEGY
from dreamlabel.loop.choice import split_policy
from dreamlabel.loop.presets import get_preset
from dreamlabel.loop.recipe import Recipe
from dreamlabel.project.database import FILE_NAME, refuse_to_replace
from dreamlabel.project.kept_model import keep_model
from dreamlabel.project.kept_policy import KeptPolicy, PolicySource
from dreamlabel.project.project import Project
from dreamlabel.project.store import Store
from dreamlabel.students.catalogue import Form
from dreamlabel.students.warm import Earlier


@contextmanager
def drafted(
    folder: Path,
    task: str,
    labels: Iterable[Any] | None,
    *,
    encoder: str | None = None,
    student: str | None = None,
    strategy: str | None = None,
    model: Earlier | Project | None = None,
    policy: PolicySource | None = None,
    preset: str | None = None,
    audit: float = DEFAULT_AUDIT,
    seed: int = 0,
) -> Iterator[Store]:
    """A new store to fill. It becomes the project in `folder` only if the block succeeds."""
    refuse_to_replace(folder, advice := "Use `dreamlabel add`, or name a new folder.")
    if not isinstance(strategy, str | None) or not isinstance(student, str | None):
        raise DreamlabelError("a project takes its strategy and student by name. Use a Learner for your own.")
    known = LabelSet(() if labels is None else labels)
    is_declared, chosen = bool(known.names), get_preset(preset, get_task(task))
    earlier = None if model is None else _trained(model)
    recipe = Recipe.of(get_task(task), Form.TEXTS, student, encoder, earlier, chosen)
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
    with staged(folder / FILE_NAME) as draft, closing(Store.create(draft, folder, settings)) as store:
        KeptPolicy(store).begin(policy)
        if warm is not None:
            keep_model(store, warm.parts, _name_of(model))
        yield store
        # Only the main file is moved, so nothing may be left in the log beside it.
        store.database.run("PRAGMA wal_checkpoint(TRUNCATE)")
        refuse_to_replace(folder, advice)  # another command may have made one meanwhile


def _trained(model: Earlier | Project) -> Earlier:
    """A project, or its folder, stands for the model that its answers make."""
    if isinstance(model, str | PathLike) and (Path(model) / FILE_NAME).is_file():
        with Project.open(model) as project:
            return _trained(project)
    if not isinstance(model, Project):
        return model
    if reason := model.status(assess=False).no_model:
        raise DreamlabelError(f"{model.folder} has no model to start from yet: {reason}.")
    return model.model()


def _name_of(model: Earlier | Project | None) -> str:
    folder = model.folder if isinstance(model, Project) else model
    return Path(folder).resolve().name if isinstance(folder, str | PathLike) else "an earlier model"
