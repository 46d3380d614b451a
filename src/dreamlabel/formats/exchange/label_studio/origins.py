"""Where a task's parts came from. Not every annotation is a person's, and not all data is a text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.formats.base import Request

# An import takes a missing ground_truth as true. The time is in every export, and no person's is 0.
UPLOADED = {"ground_truth": False, "lead_time": 0}

_ADDRESS = re.compile(r"(?:https?|s3|gs|azure-blob)://\S+|/data/(?:upload|local-files)/.+")


def is_uploaded(annotation: Mapping[str, Any]) -> bool:
    """Whether it is an answer of ours that nobody has worked on there."""
    return annotation.get("lead_time") in (0, "0", "0.0") and not annotation.get("updated_by")


def is_converted(annotation: Mapping[str, Any]) -> bool:
    """Whether it was made of a prediction in bulk. One that a person has submitted has their time."""
    is_unseen = annotation.get("lead_time") is None and not annotation.get("updated_by")
    return is_unseen and bool(annotation.get("parent_prediction"))


def refuse_addresses(texts: Sequence[Any], request: Request) -> None:
    """An export does not say that its config had valueType="url"."""
    if (
        request.needs_text
        and not request.options.text
        and all(_ADDRESS.fullmatch(str(text)) for text in texts)
    ):
        raise DreamlabelError(
            f"the tasks hold addresses, such as {shorten(texts[0])}, and not the texts that Label Studio "
            "loads from them. Put each text in its address's place. To label the addresses themselves, "
            "name their key with --text."
        )
