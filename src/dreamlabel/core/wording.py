"""Figures as messages write them."""


def percent(score: float) -> str:
    """Whole points, since no figure here is finer, but never rounded up to perfection."""
    return f"{min(round(100 * score), 99 if score < 1 else 100)}%"


def points(gain: float) -> str:
    return f"{100 * gain:.1f} points"


def as_set(share: float) -> str:
    """A user's own figure, with every digit."""
    return f"{100 * share:.10g}%"
