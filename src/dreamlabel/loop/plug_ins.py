"""Score functions that other packages register. None is imported before it is used."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from types import SimpleNamespace
from typing import Any, get_type_hints

import numpy as np
from pydantic import TypeAdapter

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.loop.word_questions import WordRule
from dreamlabel.strategies.view import View

GROUP = "dreamlabel.strategies"
_OUR_PARAMETERS = {"base", "cost", "policy", *WordRule.model_fields}


def spelt_plainly(name: str) -> str:
    return name.strip().lower().replace("_", "-").replace("normalized", "normalised")


def registered() -> dict[str, list[EntryPoint]]:
    """By name. Several packages may claim the same one."""
    found: dict[str, list[EntryPoint]] = {}
    for point in sorted(entry_points(group=GROUP), key=lambda point: (point.name, point.value)):
        found.setdefault(spelt_plainly(point.name), []).append(point)
    return found


def package_of(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


@dataclass(frozen=True)
class PlugIn:
    """Stands in for the function. Calling or inspecting it loads that, and errors name the package."""

    name: str

    def __call__(self, view: View, **parameters: Any) -> np.ndarray:
        function = self.__wrapped__
        with self._blamed("failed"):
            return np.asarray(function(view, **parameters), float)

    @cached_property
    def __wrapped__(self) -> Callable[..., Any]:
        # What a package prints as it loads must not end up in a command's result.
        with self._blamed("cannot be loaded") as point, redirect_stdout(sys.stderr):
            return point.load()

    @cached_property
    def __signature__(self) -> inspect.Signature:
        function = self.__wrapped__
        with self._blamed("is not a function of a view and keyword-only parameters"):
            found = inspect.signature(function).parameters.values()
            own = [_typed(each, function) for each in found if each.kind is each.KEYWORD_ONLY]
            inspect.signature(function).bind(None, **dict.fromkeys(each.name for each in own))
        if taken := _OUR_PARAMETERS & {each.name for each in own}:
            raise DreamlabelError(
                f"{self._title} has a parameter called {min(taken)}, which is one of dreamlabel's own. "
                "The package must rename it."
            )
        return inspect.Signature(own)

    @cached_property
    def _point(self) -> EntryPoint:
        if not (points := registered().get(self.name)):
            raise DreamlabelError(
                f"no installed package provides the strategy {shorten(self.name)}. Install the one that does."
            )
        if points[1:]:
            packages = " and ".join(map(package_of, points))
            raise DreamlabelError(f"{packages} each provide a strategy {self.name}. Uninstall all but one.")
        return points[0]

    @property
    def _title(self) -> str:
        return f"the strategy {self.name}, of the package {package_of(self._point)},"

    @contextmanager
    def _blamed(self, fault: str) -> Iterator[EntryPoint]:
        title = self._title
        try:
            yield self._point
        except (Exception, SystemExit) as error:
            said = str(error).partition("\n")[0].rstrip(".")
            raise DreamlabelError(f"{title} {fault}: {type(error).__name__}: {said}.") from error


def _typed(parameter: inspect.Parameter, function: Callable[..., Any]) -> inspect.Parameter:
    """With a type that text can be read as: its annotation, or else its default's."""
    kind = parameter.annotation
    if kind is parameter.empty:
        kind = type(parameter.default) if isinstance(parameter.default, int | float) else str
    elif isinstance(kind, str):
        # One by one, since the view's type may be imported only for a type checker.
        module = inspect.getmodule(inspect.unwrap(function))
        kind = get_type_hints(
            SimpleNamespace(__annotations__={"it": kind}), vars(module) if module else {}, include_extras=True
        )["it"]
    TypeAdapter(kind)  # fails now, rather than when the parameter is first set
    return parameter.replace(annotation=kind)
