"""The students, by name, and the forms of data that each one reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from dreamlabel.core.errors import DreamlabelError, unknown
from dreamlabel.core.tasks import Task
from dreamlabel.encoders import check_encoder_name, has_word_vectors
from dreamlabel.encoders.defaults import WORD_VECTORS

if TYPE_CHECKING:
    from dreamlabel.students.base import Student, Syllabus


class Form(StrEnum):
    """How the items were given."""

    TEXTS = "texts"
    VECTORS = "dense vectors"
    SPARSE = "sparse features"
    SYMBOLS = "integer symbols"
    TIMED = "(vectors, times) pairs"


class Extra(Enum):
    """What a student reads of its items beside their vectors."""

    WORD_VECTORS = auto()
    WORD_FEATURES = auto()
    WORD_SYMBOLS = auto()
    TIMES = auto()


# A student that offers gradients is log-linear in the vectors, with a Gaussian prior of precision `penalty`.
GRADIENTS = frozenset({"gradients"})

_DOCUMENTS, _SEQUENCES = ("classify", "multilabel"), ("spans", "tags")


@dataclass(frozen=True)
class StudentKind:
    name: str
    tasks: tuple[str, ...]
    location: str  # imported on first use, so that a classifier never loads the lattice compiler
    offers: frozenset[str] = frozenset()
    reads: Sequence[Form] = (Form.TEXTS, Form.VECTORS, Form.SPARSE)
    extra: Extra | None = None
    is_storable: bool = True
    can_start_warm: bool = False  # it has `as_prior`
    instance: Any = None  # the user's own scikit-learn classifier
    encoder: str | None = None  # for a user who names none; None lets the texts decide
    has_fixed_space: bool = False  # no transform, so that a vector means the same in every pool

    @property
    def is_estimator(self) -> bool:
        return self.location.startswith("estimators")

    @property
    def is_worth_keeping(self) -> bool:
        """A CRF is slow to fit, and ends at the same weights wherever it begins."""
        return self.can_start_warm and self.tasks == _SEQUENCES

    def untrained(self, syllabus: "Syllabus") -> "Student":
        found = _resolve(self.location) if self.instance is None else self.instance
        return _resolve("adapters:adapt")(found, syllabus) if self.is_estimator else found.untrained(syllabus)

    def choose_encoder(self, named: str | None) -> str | None:
        """The name to store: the user's, if it suits, or else the student's own."""
        if named is None:
            return self.encoder
        self.check_encoder(name := check_encoder_name(named))
        return name

    def check_encoder(self, name: str) -> None:
        if self.extra is Extra.WORD_VECTORS and not has_word_vectors(name):
            raise DreamlabelError(
                f"the student {self.name} reads word vectors, which the encoder {name} does not give. "
                f"Use {WORD_VECTORS}, a word2vec or fastText text file, or offline."
            )

    def check_storable(self, task: Task) -> None:
        if not self.is_storable:
            others = [kind.name for kind in _fitting(task, Form.TEXTS) if kind.is_storable]
            raise DreamlabelError(
                f"the student {self.name} cannot be saved without pickle. These can: {', '.join(others)}."
            )


_PAPER: dict[str, Any] = {
    "reads": (Form.TEXTS,),
    "can_start_warm": True,
    "encoder": WORD_VECTORS,
    "has_fixed_space": True,
}

STUDENTS = {
    kind.name: kind
    for kind in [
        StudentKind("softmax", ("classify",), "heads:Softmax", GRADIENTS, can_start_warm=True),
        StudentKind("sigmoid", ("multilabel",), "heads:Sigmoid", GRADIENTS, can_start_warm=True),
        StudentKind("logistic", _DOCUMENTS, "estimators:LOGISTIC"),
        StudentKind("random-forest", _DOCUMENTS, "estimators:RANDOM_FOREST", is_storable=False),
        StudentKind("nearest-neighbours", _DOCUMENTS, "estimators:NEAREST_NEIGHBOURS", is_storable=False),
        StudentKind("cnn", _DOCUMENTS, "cnn:CNN", extra=Extra.WORD_VECTORS, **_PAPER),
        StudentKind("crf", _SEQUENCES, "crf:CRF", GRADIENTS, reads=tuple(Form), can_start_warm=True),
        StudentKind("feature-crf", _SEQUENCES, "sparse_crf:SparseCRF", extra=Extra.WORD_FEATURES, **_PAPER),
        StudentKind(
            "hmm", _SEQUENCES, "hmms:DiscreteHMM", reads=(Form.TEXTS, Form.SYMBOLS), extra=Extra.WORD_SYMBOLS
        ),
        StudentKind(
            "gaussian-hmm", _SEQUENCES, "hmms:GaussianHMM", reads=(Form.TEXTS, Form.VECTORS, Form.TIMED)
        ),
        StudentKind(
            "continuous-hmm",
            ("tags",),
            "hmms:ContinuousHMM",
            reads=(Form.TIMED,),
            extra=Extra.TIMES,
            is_storable=False,
        ),
    ]
}

# Its features are not the vectors that strategies see, so it offers no gradients.
_SPARSE_CRF = replace(
    STUDENTS["crf"], name="crf over sparse features", location="sparse_crf:SparseCRF", offers=frozenset()
)


def get_student(name: Any, task: Task, form: Form = Form.TEXTS) -> StudentKind:
    """The named student, the task's default, or a scikit-learn classifier, for items of this form."""
    fitting = [kind.name for kind in _fitting(task, form)]
    name = task.default_student if name is None else name
    if isinstance(name, str) and name not in STUDENTS:
        raise unknown("student", name, fitting)
    kind = STUDENTS[name] if isinstance(name, str) else _own_kind(name)
    instead = f"These can: {', '.join(fitting)}."
    if task.name not in kind.tasks:
        raise DreamlabelError(f"the student {kind.name} cannot learn {task.name}. {instead}")
    if form not in kind.reads:
        raise DreamlabelError(
            f"the student {kind.name} cannot read {form}: it needs a Learner with "
            f"{' or '.join(kind.reads)}. {instead}"
        )
    return _SPARSE_CRF if kind.name == "crf" and form in (Form.SPARSE, Form.SYMBOLS) else kind


def _fitting(task: Task, form: Form) -> list[StudentKind]:
    return [kind for kind in STUDENTS.values() if task.name in kind.tasks and form in kind.reads]


def _own_kind(estimator: Any) -> StudentKind:
    from dreamlabel.students.estimators import checked_copy, ends_in_softmax, reads_strings

    copy = checked_copy(estimator)
    kind = replace(STUDENTS["logistic"], name=type(copy).__name__, instance=copy)
    if reads_strings(copy):
        return replace(kind, reads=(Form.TEXTS,), is_storable=False)
    return replace(kind, is_storable=ends_in_softmax(copy))


def _resolve(location: str) -> Any:
    return resolve_name(f"dreamlabel.students.{location}")
