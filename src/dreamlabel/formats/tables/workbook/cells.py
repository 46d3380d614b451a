"""A cell's value as the person sees it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any

BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
_LITERAL = r'(?:"[^"]*"|\\.|_.|\*.|\[[^]<>=]*\]|[-+$€£¥%() ])*'
_FORMAT = re.compile(rf"({_LITERAL})([#0][#,0]*?)(?:\.(0{{0,30}})(#{{0,30}}))?({_LITERAL})")
_PIECE = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|(.)')


def shown(value: Any, number_format: str | None = None) -> str:
    """Dates are in ISO 8601, since their usual look depends on the computer that opens the file."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else str(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _number(value: float, number_format: str | None) -> str:
    # A spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3. A longer whole number is an id, and keeps them all.
    number = Decimal(int(value)) if abs(value) < 2**63 and value == int(value) else Decimal(f"{value:.15g}")
    if not abs(value) < 1e21 or 0 < abs(value) < 1e-20:
        return f"{value:.15G}"
    sections = (number_format or "").split(";")
    has_own_sign = value < 0 and len(sections) > 1
    if (layout := _layout(sections[has_own_sign])) is None:
        return f"{number:f}"
    before, whole, fixed, optional, after = layout
    size = abs(number) * (100 if "%" in re.sub(r'"[^"]*"|\\.', "", before + after) else 1)
    size = size.quantize(Decimal(1).scaleb(-len(fixed + optional)), ROUND_HALF_UP, Context(prec=100))
    left, _, right = f"{size:{',' if ',' in whole else ''}f}".partition(".")
    right = right.rstrip("0").ljust(len(fixed), "0")
    digits = left.zfill(whole.count("0")) + (f".{right}" if right else "")
    sign = "-" if value < 0 and size and not has_own_sign else ""
    return f"{sign}{_literal(before)}{digits}{_literal(after)}".strip()


@lru_cache(maxsize=256)
def _layout(section: str) -> tuple[str, ...] | None:
    """None for a format, such as a fraction, in whose place the plain number is shown."""
    found = _FORMAT.fullmatch(section) if len(section) < 256 else None
    return None if found is None or found[2].endswith(",") else found.groups("")


def _literal(part: str) -> str:
    return "".join("".join(piece) for piece in _PIECE.findall(part))
