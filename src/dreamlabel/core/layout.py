"""How a file was read. A project and its models keep this, and read later files in the same way."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Layout:
    """A reader fills it in as it goes, so it tells what was found even where the file is then refused."""

    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    label: list[str] = field(default_factory=list)
    id: list[str] = field(default_factory=list)
    given: dict[str, Any] = field(default_factory=dict)  # the options that the user set, by name
