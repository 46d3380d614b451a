import pytest

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import ReadOptions, read


class Loaded:
    """A whole reading, with each answer checked as a project would."""

    def __init__(self, reading):
        self.task, self.records = reading.task, list(reading)
        self.notes = "\n".join(reading.notes)
        self.items = [record.item for record in self.records]
        self.texts = [item.text for item in self.items]
        self.ids = [item.id for item in self.items]
        self.answers = [self._check(record) for record in self.records]
        self.values = [answer and answer.value for answer in self.answers]

    def _check(self, record):
        if record.value is None:
            return None
        with located(record.place):
            return get_task(self.task).check(record.value, record.ranges, record.item, LabelSet(is_open=True))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="session")
def load(folder):
    """Reads a file, first saving `content` in it if there is any."""

    def load(name, content=None, task="classify", known_labels=(), needs_text=True, **options):
        path = folder / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = read(path, task, ReadOptions(**options), known_labels=known_labels, needs_text=needs_text)
        return Loaded(reading)

    return load


@pytest.fixture(scope="session")
def refusal(load):
    """The message with which a file is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(DreamlabelError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return refusal
