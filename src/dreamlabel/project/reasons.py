"""Why a question is asked, in a sentence."""

from dreamlabel.loop.audit import AUDIT
from dreamlabel.loop.catalogue import STRATEGIES

AUDITED = "It was drawn at random, as a fair check of the model."
UNRANKED = "It was drawn at random, since no ranking was ready."
TAKEN_BACK = "You took back what you had said."


def reason(chosen_by: str, has_model: bool) -> str:
    """For a pick that its strategy did not explain."""
    if chosen_by == AUDIT:
        return AUDITED
    if chosen_by == "random":
        return (
            "It was drawn at random." if has_model else "It was drawn at random, and there is no model yet."
        )
    if (entry := STRATEGIES[chosen_by]).wrap is None:
        return f"The learned policy of {chosen_by} picked it."
    return f"Picked by {chosen_by}: {entry.summary[0].lower()}{entry.summary[1:]}"
