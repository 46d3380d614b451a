"""public.txt lists what programs may rely on. A released line may gain options, but never lose or change any.

After adding to the interface: python tests/release/test_public.py
"""

import dataclasses
import inspect
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.openapi.utils import get_openapi
from typer.main import get_command

import dreamlabel
from dreamlabel import lab, scenarios
from dreamlabel.cli.main import app
from dreamlabel.core.tasks import TASKS
from dreamlabel.formats.registry import FORMATS
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.project import status
from dreamlabel.serving.service import Service
from dreamlabel.store import kept_policy
from dreamlabel.strategies.view import View
from dreamlabel.students.catalogue import STUDENTS
from dreamlabel.web.app import create_app

PINNED = Path(__file__).with_name("public.txt")


def signature(function):
    """Without types, which may widen."""
    found = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for name, each in found.parameters.items() if name != "self"]
    text = str(found.replace(parameters=bare, return_annotation=found.empty))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def fields(kind):
    names = (
        [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else kind._fields
    )
    return " ".join(name for name in names if not name.startswith("_"))


def is_record(kind):
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"))


def records_in(annotation, module, seen):
    """The records that a type names, and those that they hold."""
    for name in re.findall(r"\b[A-Z]\w+", str(annotation)):
        kind = getattr(sys.modules[module], name, None)
        if is_record(kind) and kind not in seen:
            seen.add(kind)
            yield f"record {kind.__name__}: {fields(kind)}"
            for base in kind.__mro__:
                for field, inner in getattr(base, "__annotations__", {}).items():
                    yield from () if field.startswith("_") else records_in(inner, base.__module__, seen)


def python():
    seen = set()
    for module in dreamlabel, lab, scenarios:
        for name in module.__all__:
            thing, full = getattr(module, name), f"{module.__name__}.{name}"
            if isinstance(thing, type) and issubclass(thing, Exception):
                yield f"{full} is a {thing.__base__.__name__}"
                continue
            is_made_for_you = thing in (dreamlabel.Project, dreamlabel.Model, lab.Simulation, lab.Curves)
            yield full + ("" if is_made_for_you else signature(thing))
            if is_record(thing):
                yield from records_in(name, module.__name__, seen)
            for member, value in inspect.getmembers(thing) if isinstance(thing, type) else ():
                function = getattr(value, "fget", getattr(value, "func", value))
                if not member.startswith("_") and getattr(function, "__module__", "").startswith(
                    "dreamlabel"
                ):
                    yield f"{full}.{member}{signature(value) if callable(value) else ''}"
                    yield from records_in(function.__annotations__.get("return"), function.__module__, seen)
    yield from records_in("Status", status.__name__, seen)
    yield from records_in("PolicyStatus", kept_policy.__name__, seen)
    yield f"record View: {fields(View)}"


def commands(command=None, path="dreamlabel"):
    command = command or get_command(app)
    yield " ".join(
        [path, *(each.name.upper() for each in command.params if each.param_type_name == "argument")]
    )
    for option in command.params:
        if option.param_type_name == "option":
            value = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
            default = "" if option.default is None or option.default is False else f" = {option.default}"
            yield f"{path} {'|'.join(option.opts + option.secondary_opts)}{value}{default}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def routes():
    with (
        TemporaryDirectory() as folder,
        dreamlabel.Project.create(Path(folder, "p"), task="classify", encoder="offline") as project,
        Service(project) as service,
    ):
        paths = get_openapi(title="-", version="-", routes=create_app(service).routes)["paths"]
    for path, methods in paths.items():
        for method, about in () if path.startswith("/api/") else methods.items():  # those are the page's own
            yield " ".join([method.upper(), path, *(each["name"] for each in about.get("parameters", []))])


def names():
    yield from (f"task {name}" for name in TASKS)
    yield from (f"format {name}" for name in FORMATS)
    yield from (f"student {name}: {' '.join(kind.tasks)}" for name, kind in STUDENTS.items())
    for name, entry in STRATEGIES.items():
        yield f"strategy {':'.join([name, *entry.parameters])}: {' '.join(entry.tasks)}"


def interface():
    return [line for part in (python, commands, routes, names) for line in sorted(part())]


def test_the_interface_is_the_pinned_one():
    pinned, present = set(PINNED.read_text("utf-8").splitlines()), set(interface())
    assert sorted(pinned - present) == [], "programs rely on these"
    assert sorted(present - pinned) == [], "these would be kept for good; pin them if that is meant"


if __name__ == "__main__":
    PINNED.write_text("\n".join(interface()) + "\n", "utf-8")
