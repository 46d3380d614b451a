"""Errors that a user can put right. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_CHOICES_SHOWN = 40


class DreamlabelError(ValueError):
    """Bad input, or a request that cannot be met. The message says what to do next."""


class StorageError(DreamlabelError):
    """The project's file is at fault, not the request. The same request may succeed later."""


class Unconfirmed(DreamlabelError):
    """The change would undo people's work. `warning` says how, for whoever asks the user."""

    def __init__(self, warning: str, advice: str = "Confirm it, to go ahead.") -> None:
        super().__init__(f"{warning} {advice}")
        self.warning = warning


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place, such as "tickets.csv, line 3", before the message of any error raised inside."""
    try:
        yield
    except DreamlabelError as error:
        raise type(error)(f"{place}: {error}") from None


def shorten(value: object, width: int = 60) -> str:
    """A value as a message quotes it."""
    shown = repr(value)
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def unknown(kind: str, name: object, choices: Iterable[str]) -> DreamlabelError:
    """The error for a name that is not among the choices."""
    known = list(choices)
    listed = ", ".join(known[:_MOST_CHOICES_SHOWN]) + (", …" if len(known) > _MOST_CHOICES_SHOWN else "")
    close = get_close_matches(str(name)[:200], known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return DreamlabelError(f"unknown {kind} {shorten(name)}.{hint} Choose from: {listed or '(none yet)'}.")
