"""From a name to an encoder."""

import os
import re
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.encoders import folders, hub, vector_file
from dreamlabel.encoders.base import Encoder
from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS, OTHER_DOCUMENTS, WORD_VECTORS, WORDS
from dreamlabel.encoders.offline import OFFLINE, RECIPE, OfflineEncoder
from dreamlabel.encoders.piece_table import WIDEST, WIDTH, PieceTable
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.encoders.static import StaticEncoder

_SPELLINGS = {
    spelling.lower(): name
    for name in (ENGLISH_DOCUMENTS, OTHER_DOCUMENTS, WORDS)
    for spelling in (name, name.rpartition("/")[2])
}
# The hub's own rule, restated because its client is slow to import.
_PART = r"\w([\w.-]{0,94}\w)?"
_HUB_NAME = re.compile(rf"(?!.*(--|\.\.|\.git$))({_PART}/)?{_PART}", re.ASCII)


def check_encoder_name(name: str) -> str:
    """The name as it should be stored. Needs no network. A path goes before a hub name."""
    name = os.fspath(name) if isinstance(name, os.PathLike) else name
    if not isinstance(name, str) or not name or "\0" in name:
        raise _malformed(name)
    if name.lower() == OFFLINE:
        return OFFLINE
    if (width := _table_width(name)) is not None:
        return WORD_VECTORS if width == WIDTH else f"{WORD_VECTORS}:{width}"
    # Path's versions of these two raise, for an unknown user and for a name too long.
    path = os.path.expanduser(name)  # noqa: PTH111
    if os.path.exists(path) or Path(path).anchor or name.startswith((".", "~")):  # noqa: PTH110
        path = os.path.realpath(path)
        if os.path.isfile(path):  # noqa: PTH113
            vector_file.check_start(Path(path))
        else:
            folders.check_folder(Path(path), path)
        return path
    if not _HUB_NAME.fullmatch(name):
        raise _malformed(name)
    return _SPELLINGS.get(name.lower(), name)


def load_encoder(name: str, *, by_word: bool, revision: str | None = None) -> Encoder:
    """The encoder at `revision`, by default the current one. Weights load when a text first needs them."""
    if (width := _table_width(name)) is not None:
        return _from_table(check_encoder_name(name), width, revision, by_word)
    if revision and hub.is_commit(revision) and name != OFFLINE and _HUB_NAME.fullmatch(name):
        # A stored hub model must not turn into a folder that lies in the working directory.
        return _from_hub(_SPELLINGS.get(name.lower(), name), revision, by_word)
    name = check_encoder_name(name)
    if name == OFFLINE:
        return _offline(revision, by_word)
    if not Path(name).is_absolute():
        return _from_hub(name, hub.find_commit(name, revision), by_word)
    if Path(name).is_file():
        vectors = vector_file.VectorFile(Path(name), expected=revision)
        return StaticEncoder(name, vectors.digest, by_word, vectors)
    return _from_folder(Path(name), revision, by_word)


def has_word_vectors(name: str) -> bool:
    """Whether the encoder of this stored name gives a word one vector, whatever stands around it."""
    is_file = Path(name).is_absolute() and not Path(name).is_dir()
    return name == OFFLINE or _table_width(name) is not None or is_file


def _table_width(name: str) -> int | None:
    """N in `word-vectors:N`; None for another encoder."""
    stem, colon, width = name.lower().partition(":")
    if stem != WORD_VECTORS:
        return None
    if colon and not (re.fullmatch("[0-9]{1,3}", width) and 1 <= int(width) <= WIDEST):
        raise DreamlabelError(
            f"the encoder {shorten(name)} needs a width from 1 to {WIDEST}, as in {WORD_VECTORS}:200."
        )
    return int(width or WIDTH)


def _from_table(name: str, width: int, revision: str | None, by_word: bool) -> Encoder:
    commit = revision if revision and hub.is_commit(revision) else hub.find_commit(WORDS, revision)
    return StaticEncoder(
        name, commit, by_word, PieceTable(commit, width, lambda: hub.download(WORDS, commit))
    )


def _offline(revision: str | None, by_word: bool) -> Encoder:
    if revision not in (None, RECIPE):
        raise DreamlabelError(
            f"this needs version {shorten(revision)} of the offline encoder, but this dreamlabel has "
            f"version {RECIPE!r}. Install the dreamlabel that made it, or start again with this one."
        )
    return OfflineEncoder(by_word=by_word)


def _from_folder(folder: Path, revision: str | None, by_word: bool) -> Encoder:
    digest = folders.digest(folder, expected=revision)

    def fetch() -> Path:
        # The weights load later, and vectors of other weights must not be cached under this digest.
        folders.digest(folder, expected=digest)
        return folder

    return PretrainedEncoder(str(folder), digest, by_word, fetch)


def _from_hub(name: str, commit: str, by_word: bool) -> Encoder:
    return PretrainedEncoder(name, commit, by_word, lambda: hub.download(name, commit))


def _malformed(name: object) -> DreamlabelError:
    return DreamlabelError(
        f"the encoder {shorten(name)} is neither an existing folder or file, nor a Hugging Face name such as "
        f"{ENGLISH_DOCUMENTS}. Give one of those, or use `--encoder offline`."
    )
