"""The students, by name."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dreamlabel.core.errors import DreamlabelError, unknown
from dreamlabel.core.tasks import Task

if TYPE_CHECKING:
    from dreamlabel.students.base import Student, Syllabus


# A student that offers gradients is log-linear in the vectors, with a Gaussian prior of precision `penalty`.
GRADIENTS = frozenset({"gradients"})


@dataclass(frozen=True)
class StudentKind:
    name: str
    tasks: tuple[str, ...]
    location: str  # imported on first use, so that a classifier never loads the lattice compiler
    offers: frozenset[str] = frozenset()

    def untrained(self, syllabus: "Syllabus") -> "Student":
        return resolve_name(f"dreamlabel.students.{self.location}").untrained(syllabus)


STUDENTS = {
    kind.name: kind
    for kind in [
        StudentKind("softmax", ("classify",), "heads:Softmax", GRADIENTS),
        StudentKind("sigmoid", ("multilabel",), "heads:Sigmoid", GRADIENTS),
        StudentKind("crf", ("spans", "tags"), "crf:CRF", GRADIENTS),
    ]
}


def get_student(name: str | None, task: Task) -> StudentKind:
    """The named student, or the task's default."""
    fitting = [kind.name for kind in STUDENTS.values() if task.name in kind.tasks]
    name = task.default_student if name is None else name
    if name not in STUDENTS:
        raise unknown("student", name, fitting)
    if name not in fitting:
        raise DreamlabelError(
            f"the student {name} cannot learn {task.name}. These can: {', '.join(fitting)}."
        )
    return STUDENTS[name]
