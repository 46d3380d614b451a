"""A good text classifier or entity tagger from the fewest labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dreamlabel.core.errors import DreamlabelError
    from dreamlabel.core.items import Answer, Question, Span
    from dreamlabel.loop.learner import Learner
    from dreamlabel.models.model import Model
    from dreamlabel.project.project import Project

__all__ = ["Answer", "DreamlabelError", "Learner", "Model", "Project", "Question", "Span"]

# Imported on first use, so that `dreamlabel --help` and an export start at once.
_HOMES = {
    "Answer": "core.items",
    "DreamlabelError": "core.errors",
    "Learner": "loop.learner",
    "Model": "models.model",
    "Project": "project.project",
    "Question": "core.items",
    "Span": "core.items",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dreamlabel' has no attribute {name!r}")
    return getattr(import_module(f"dreamlabel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
