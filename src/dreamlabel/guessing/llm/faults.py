"""What a failed request means: for its text alone, or for the whole run."""

import re
from collections.abc import Iterable
from typing import Any

from dreamlabel.guessing.llm.server import KEY_VARIABLE, Server

_BAD_REQUEST = (400, 422)
# Servers share no code for these, so their wording counts too.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|string_above_max_length", re.IGNORECASE)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")


def refused_option(status: int, body: Any, options: Iterable[str]) -> str | None:
    """The first of the options that an error names."""
    named = (name for name in options if re.search(rf"\b{name}\b", str(body)))
    return next(named, None) if status in _BAD_REQUEST else None


def cause_in_text(status: int, body: Any) -> str | None:
    """Why this text was turned down, if others may yet be taken."""
    if status == 413 or (status in _BAD_REQUEST and _TOO_LONG.search(str(body))):
        return "too long"
    return "refused" if status in _BAD_REQUEST and _FILTERED.search(str(body)) else None


def explain(status: int, body: Any, server: Server, model: str) -> str:
    """The message for an error that ends the run."""
    if status < 400:
        what = "redirects to another address, and texts go only where you send them. Give the final address."
    elif status == 401 and not server.key and not server.headers:
        what = f"needs a key. Set {KEY_VARIABLE}."
    elif status in (401, 403):
        what = f"does not accept the key for {model!r}. Check {KEY_VARIABLE}."
    elif status == 404:
        what = f"has no model {model!r}, or no chat API. Check the name, and the address: most end in /v1."
    elif status == 402 or "insufficient_quota" in str(body):
        what = "reports that the account's quota is used up. Add credit, then run this again."
    elif status == 429:
        what = "still limits the rate of requests after several tries. Wait, then run this again."
    elif status >= 500:
        what = f"keeps failing (HTTP {status}). Run this again later."
    else:
        what = f"turned down the request for {model!r} (HTTP {status})."
    return f"{server.address} {what}{its_words(body, server)}"


def its_words(body: Any, server: Server) -> str:
    """A sentence that quotes an error's body, if that says anything."""
    for field in "error", "message", "detail":
        if isinstance(body, dict):
            body = body.get(field, body)
    return f" It said: {server.quote(str(body))}" if body else ""
