"""Which questions are drawn at random. Those alone are a fair sample of the texts."""

from math import floor

AUDIT, FIND = "audit", "find"  # how a question was chosen
DEFAULT_AUDIT = 0.1
FEWEST_AUDITED = 5  # answers, for a quality figure
NEGLIGIBLE = 0.01  # new texts under this share of the earlier ones need no random questions of their own


def is_audit(answers_before: int, share: float) -> bool:
    """Whether the question after so many answers is one. They are evenly spaced: at 0.1, every tenth."""
    return floor((answers_before + 1) * share + 1e-9) > floor(answers_before * share + 1e-9)
