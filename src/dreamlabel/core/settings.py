"""Checks on the plain numbers that users set."""

from numbers import Integral, Real

from dreamlabel.core.errors import DreamlabelError, shorten


def whole_number(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise DreamlabelError(f"{name} must be a whole number of at least {least}, not {shorten(value)}.")
    return int(value)


def aim(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise DreamlabelError(
            f"{name} must be a number above 0 and below 1, such as 0.95, not {shorten(value)}."
        )
    return float(value)


def share(name: str, value: object) -> float:
    if not isinstance(value, Real) or value < 0 or not value <= 1:
        raise DreamlabelError(f"{name} must be a number from 0 to 1, not {shorten(value)}.")
    return float(value)
