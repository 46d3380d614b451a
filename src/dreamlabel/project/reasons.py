"""Why a question is asked, or what became of an action, in a sentence."""

from dreamlabel.loop.audit import AUDIT
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.project.marks import EDITED, REVIEWED, SEARCHED, SETTLED

AUDITED = "It was drawn at random, as a fair check of the model."
UNRANKED = "It was drawn at random, since no ranking was ready."
TAKEN_BACK = "You took back what you had said."
SECOND_OPINION = "A colleague has answered it too, so that you can see how well you agree."
DETOURS = {
    EDITED: "You are changing an earlier answer.",
    REVIEWED: "A model that has not learnt this answer would say otherwise.",
    SETTLED: "Two annotators differ on it.",
    SEARCHED: "You searched for it.",
}

ANSWERED_ELSEWHERE = "That question had been answered elsewhere. Yours replaces it; undo brings it back."
CHANGE_TAKEN_BACK = "Your last change was taken back."


def reason(chosen_by: str, has_model: bool) -> str:
    """For a pick that its strategy did not explain."""
    if chosen_by == AUDIT:
        return AUDITED
    if chosen_by == "random":
        return (
            "It was drawn at random." if has_model else "It was drawn at random, and there is no model yet."
        )
    if (entry := STRATEGIES[chosen_by]).wrap is None:
        return "The learned policy ranked it highest."
    return f"Picked by {chosen_by}: {entry.summary[0].lower()}{entry.summary[1:]}"
