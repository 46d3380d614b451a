"""What the page sends to change a note, a flag or the guidelines."""

from dreamlabel.project import guidelines, notes
from dreamlabel.serving.session import Session
from dreamlabel.web.bodies import Action, FromPage, Offset


class NoteChange(Action):
    id: str
    text: str | None = None
    flag: bool | None = None
    start: Offset | None = None
    seen: Offset


class Guidelines(FromPage):
    text: str
    was: str


def write_note(session: Session, body: NoteChange) -> None:
    notes.write(session.store, session.annotator, **body.given())


def write_guidelines(session: Session, body: Guidelines) -> None:
    guidelines.write(session.store, session.annotator, body.text, body.was)
