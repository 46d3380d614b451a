"""An encoder that can be sent to a machine which shares no disk with this one."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import Encoder
from dreamlabel.encoders.folders import MODEL_FILES, unusable
from dreamlabel.encoders.pretrained import PretrainedEncoder, is_float32_only
from dreamlabel.encoders.registry import load_encoder

MOST_BYTES = 2**30  # the client, the scheduler and each worker hold the files in memory


class TravellingEncoder:
    """A local folder or file goes along. The other machine fetches a hub model itself, at the same commit."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self.revision = encoder.name, encoder.revision
        self.by_word, self.flags = encoder.by_word, encoder.flags
        self._float32_only = is_float32_only(encoder)
        path = Path(self.name)
        self._local_name = path.name if path.is_absolute() else None
        self._files = _read_files(path) if path.is_absolute() else {}

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        with located("on a worker"):
            return self._encoder.encode(passages, progress)

    @cached_property
    def _encoder(self) -> Encoder:
        """The revision of local files is their digest, so loading proves them the same."""
        name = self.name
        if self._local_name is not None:
            self._scratch = TemporaryDirectory(prefix="dreamlabel-")  # removed with this object
            for relative, content in self._files.items():
                (path := Path(self._scratch.name, relative)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            name = str(Path(self._scratch.name, self._local_name))
        encoder = load_encoder(name, by_word=self.by_word, revision=self.revision)
        if isinstance(encoder, PretrainedEncoder):
            encoder.float32_only = self._float32_only  # the sender's setting, since it keeps the vectors
        return encoder


def _read_files(place: Path) -> dict[str, bytes]:
    paths = {place} if place.is_file() else {path for pattern in MODEL_FILES for path in place.glob(pattern)}
    try:
        if (size := sum(path.stat().st_size for path in paths)) > MOST_BYTES:
            raise DreamlabelError(
                f"the encoder {place} has {size / 2**20:,.0f} MiB, and at most {MOST_BYTES / 2**20:,.0f} are "
                "sent to a cluster. Use a Hugging Face name, which the workers download, or no cluster."
            )
        return {path.relative_to(place.parent).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise unusable(str(place), f"{error.filename}: {error.strerror}") from error
