"""What a user can say about a file. The command line and the page make their controls from these fields."""

from dataclasses import dataclass, field, fields
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten


def _option(help: str, metavar: str = "", *examples: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar, "examples": examples})


@dataclass(frozen=True)
class ReadOptions:
    """A column is a name in any letter case, or a number from 1."""

    text: tuple[str, ...] = _option(
        "The text column, by name or number. Several are joined.", "COLUMN", default=()
    )
    label: str | None = _option(
        "The label column, or 'none'. Several each hold one label, as 0 and 1.", "COLUMN"
    )
    id: str | None = _option("The id column, or 'none'.", "COLUMN")
    format: str | None = _option("The input's format, such as csv, text or doccano.", "NAME")
    encoding: str | None = _option(
        "The input's encoding, such as utf-8 or cp1252.",
        "NAME",
        *("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1256", "shift_jis", "gb18030", "euc-kr"),
    )
    separator: str | None = _option(
        "What stands between the input's columns.", "MARK", "comma", "semicolon", "tab", "pipe", "none"
    )
    header: bool | None = _option("Whether the first row names the columns.")
    sheet: str | None = _option("A workbook's sheet, by name or number.", "NAME")
    label_separator: str | None = _option(
        "What stands between the labels in a cell, or 'none'.", "MARK", ";", ",", "|", "#", "none"
    )
    label_names: tuple[str, ...] = _option(
        "The labels that the places of a list such as [0, 1] stand for.", "A,B", default=()
    )
    sentence: str | None = _option(
        "Where words come one to a row, the column that numbers the sentences; or 'none'.", "COLUMN"
    )
    inclusive_ends: bool | None = _option("Whether a span's end is its last character, not the next one.")
    label_columns: tuple[str, ...] = ()  # what `label` becomes when it names several

    def __post_init__(self) -> None:
        labels, names = _strings("label", self.label), _strings("label_names", self.label_names)
        settled = {
            "text": _strings("text", self.text),
            "label": labels[0] if len(labels) == 1 else None,
            "label_columns": labels if len(labels) > 1 else () if labels else self.label_columns,
            "label_names": tuple(name.strip() for name in names[0].split(",")) if len(names) == 1 else names,
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns that were named to hold labels."""
        return self.label_columns if self.label is None or self.skips_labels else (self.label,)

    @property
    def skips_ids(self) -> bool:
        return is_none(self.id)

    @property
    def skips_labels(self) -> bool:
        return is_none(self.label)

    def given(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := vars(self)[each.name]) != each.default}


def is_none(option: str | None) -> bool:
    return option is not None and option.lower() == "none"


def _strings(name: str, given: Any) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) else () if given is None else (given,)
    if not all(isinstance(each, str | int) for each in listed):
        raise DreamlabelError(f"{name} takes a name or a list of names, not {shorten(given)}.")
    return tuple(map(str, listed))
