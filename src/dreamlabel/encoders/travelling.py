"""An encoder's own files, for a saved model or for a machine which shares no disk with this one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import Encoder
from dreamlabel.encoders.folders import model_files, unusable
from dreamlabel.encoders.function import FunctionEncoder
from dreamlabel.encoders.joined import each_part
from dreamlabel.encoders.pretrained import PretrainedEncoder, is_float32_only
from dreamlabel.encoders.registry import load_encoder
from dreamlabel.encoders.revision import Revision

MOST_BYTES = 2**30  # the client, the scheduler and each worker hold the files in memory


def local_files(name: str, revision: str) -> dict[str, Path]:
    """By their paths from the folder above. An encoder that is no folder or file has none."""
    if not (place := Path(name)).is_absolute():
        return {}
    paths = [place] if place.is_file() else model_files(place, Revision.parse(revision).recipe)
    return {path.relative_to(place.parent).as_posix(): path for path in paths}


def travelling(encoder: Encoder) -> Encoder:
    return each_part(
        encoder, lambda part: part if isinstance(part, FunctionEncoder) else TravellingEncoder(part)
    )


class TravellingEncoder:
    """A local folder or file goes along. The other machine fetches a hub model itself, at the same commit."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self.revision = encoder.name, encoder.revision
        self.by_word, self.flags = encoder.by_word, encoder.flags
        self._float32_only = is_float32_only(encoder)  # the sender's setting, since it keeps the vectors
        self._shifts = encoder.shifts if isinstance(encoder, PretrainedEncoder) else {}
        self._files = _read(self.name, local_files(self.name, self.revision))

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        with located("on a worker"):
            return self._encoder.encode(passages, progress)

    @cached_property
    def _encoder(self) -> Encoder:
        """The revision of local files is their digest, so loading proves them the same."""
        name = self.name
        if self._files:
            self._scratch = TemporaryDirectory(prefix="dreamlabel-")  # removed with this object
            for relative, content in self._files.items():
                (path := Path(self._scratch.name, relative)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            name = str(Path(self._scratch.name, Path(name).name))
        encoder = load_encoder(name, by_word=self.by_word, revision=self.revision)
        if isinstance(encoder, PretrainedEncoder):
            return replace(encoder, shifts=self._shifts, float32_only=self._float32_only)
        return encoder


def _read(name: str, files: dict[str, Path]) -> dict[str, bytes]:
    try:
        if (size := sum(path.stat().st_size for path in files.values())) > MOST_BYTES:
            raise DreamlabelError(
                f"the encoder {name} has {size / 2**20:,.0f} MiB, and at most {MOST_BYTES / 2**20:,.0f} are "
                "sent to a cluster. Use a Hugging Face name, which the workers download, or no cluster."
            )
        return {relative: path.read_bytes() for relative, path in files.items()}
    except OSError as error:
        raise unusable(name, f"{error.filename}: {error.strerror}") from error
