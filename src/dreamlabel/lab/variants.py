"""The encoders and students that one simulation compares."""

from itertools import product
from os import PathLike, fspath
from pathlib import PurePath
from typing import Any, NamedTuple

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders import check_encoder_name
from dreamlabel.encoders.joined import JOIN
from dreamlabel.encoders.registry import part_names


class Variant(NamedTuple):
    name: str  # what tells it from the others; empty if there are none
    encoder: Any
    student: Any

    def of(self, strategy: str) -> str:
        """The name of a strategy's curves."""
        return f"{strategy} ({self.name})" if self.name else strategy


def variants(encoder: Any, student: Any) -> list[Variant]:
    """Every pair. Each argument is one choice, or a list of them."""
    encoders, students = _named(encoder, "encoder"), _named(student, "student")
    return [
        Variant(", ".join(filter(None, names)), _checked(encoders[names[0]]), students[names[1]])
        for names in product(encoders, students)
    ]


def _named(given: Any, what: str) -> dict[str, Any]:
    choices = list(given) or [None] if isinstance(given, list | tuple) else [given]
    if len(choices) == 1:
        return {"": choices[0]}
    named = {_name(choice): choice for choice in choices}
    if len(named) < len(choices):
        raise DreamlabelError(f"two of the {what}s have the same name. Give each once.")
    brief = {_brief(choice): choice for choice in choices}
    return brief if len(brief) == len(named) else named


def _brief(choice: Any) -> str:
    """Without organisations and folders."""
    if not isinstance(choice, str | PathLike):
        return _name(choice)
    return JOIN.join(PurePath(part).name or part for part in part_names(_name(choice)))


def _name(choice: Any) -> str:
    if isinstance(choice, str | PathLike):
        return str(fspath(choice))
    return (
        "default" if choice is None else getattr(choice, "__name__", None) or " ".join(repr(choice).split())
    )


def _checked(encoder: Any) -> Any:
    return encoder if encoder is None or callable(encoder) else check_encoder_name(encoder)
