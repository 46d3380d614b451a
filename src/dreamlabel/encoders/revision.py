"""Which files of a pretrained model made some vectors, and by which recipe."""

import re
from dataclasses import dataclass
from typing import Self

from dreamlabel.core.errors import DreamlabelError

# Stored projects and models name their recipe, so any change to the vectors needs a new number.
# Recipe 1 has no prompts and no layers after the pooling, and splits each word into pieces on its own.
RECIPE = 2

# Prompts that a family's makers ask for in their model cards, and that its files do not hold.
FAMILY_PROMPTS = {"e5": "query: ", "e5-instruct": "Instruct: Classify the text\nQuery: "}
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](?:small|base|large)(-instruct)?", re.IGNORECASE)


@dataclass(frozen=True)
class Revision:
    files: str  # a hub commit, or a digest
    recipe: int = RECIPE
    family: str = ""

    @classmethod
    def new(cls, files: str, name: str) -> Self:
        found = _E5.search(name)
        return cls(files, RECIPE, f"e5{found[1] or ''}".lower() if found else "")

    @classmethod
    def parse(cls, stored: str) -> Self:
        files, recipe, family = [*stored.split(":"), "", ""][:3]
        if recipe not in ("", str(RECIPE)) or family not in ("", *FAMILY_PROMPTS):
            raise DreamlabelError("these vectors were made by a newer dreamlabel. Upgrade to go on.")
        return cls(files, int(recipe or 1), family)

    def __str__(self) -> str:
        return self.files if self.recipe == 1 else f"{self.files}:{self.recipe}:{self.family}".rstrip(":")
