"""Text that people write for each other, such as a note or guidelines."""

import re

from dreamlabel.core.errors import DreamlabelError, shorten

_UNFIT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def tidied(text: str) -> str:
    """With line feeds for line breaks, and no space at either end."""
    return "\n".join(text.splitlines()).strip()


def check_prose(what: str, text: object, longest: int) -> str:
    if not isinstance(text, str):
        raise DreamlabelError(f"{what} must be a text, not {shorten(text)}.")
    if len(text := tidied(text)) > longest:
        raise DreamlabelError(f"{what} can have {longest:,} characters, and this has {len(text):,}.")
    if found := _UNFIT.search(text):
        raise DreamlabelError(f"{what} cannot hold the control character {found[0]!a}.")
    return text
