"""From a name to an encoder."""

import os
import re
from functools import partial
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.encoders import folders, hub, vector_file
from dreamlabel.encoders.base import Encoder
from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS, KNOWN, WORD_TABLE, WORD_VECTORS
from dreamlabel.encoders.function import FUNCTION, EncodingFunction, FunctionEncoder, not_storable
from dreamlabel.encoders.joined import JOIN, joined
from dreamlabel.encoders.offline import OFFLINE, OWN_WORDS, RECIPE, OfflineEncoder
from dreamlabel.encoders.piece_table import WIDEST, WIDTH, PieceTable
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.encoders.revision import RECIPE as LATEST_RECIPE
from dreamlabel.encoders.revision import Revision
from dreamlabel.encoders.static import StaticEncoder

_SPELLINGS = {spelling.lower(): name for name in KNOWN for spelling in (name, name.rpartition("/")[2])}
# The hub's own rule, restated because its client is slow to import.
_PART = r"\w([\w.-]{0,94}\w)?"
_HUB_NAME = re.compile(rf"(?!.*(--|\.\.|\.git$))({_PART}/)?{_PART}", re.ASCII)


def check_encoder_name(name: str) -> str:
    """The name as it should be stored. Needs no network. A path goes before a hub name."""
    name = os.fspath(name) if isinstance(name, os.PathLike) else name
    if callable(name):
        raise not_storable()
    if not isinstance(name, str) or not name or "\0" in name:
        raise _malformed(name)
    names = [_checked_part(part) for part in part_names(name)]
    if len(set(names)) < len(names):
        raise DreamlabelError(f"the encoder {shorten(name)} names a part twice.")
    if names[1:] and (joining := [each for each in names if JOIN in each]):
        raise DreamlabelError(
            f"{joining[0]} cannot be joined to another encoder, since its path has a {JOIN}."
        )
    return JOIN.join(names)


def part_names(name: str) -> list[str]:
    return [name] if os.path.exists(os.path.expanduser(name)) else name.split(JOIN)  # noqa: PTH110, PTH111


def stored_parts(name: str, revision: str) -> list[tuple[str, str]]:
    """The name and the revision of each part."""
    if name == FUNCTION or JOIN not in revision:
        return [(name, revision)]
    if name.count(JOIN) != revision.count(JOIN):
        raise DreamlabelError(f"a part of the encoder {name} has a {JOIN} in its path. Rename that folder.")
    return list(zip(name.split(JOIN), revision.split(JOIN), strict=True))


def _checked_part(name: str) -> str:
    if name.lower() in (OFFLINE, OWN_WORDS):
        return name.lower()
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


def load_encoder(name: str | EncodingFunction, *, by_word: bool, revision: str | None = None) -> Encoder:
    """The encoder at `revision`, by default the current one. Weights load when a text first needs them."""
    if callable(name):
        (encoder := FunctionEncoder(name, by_word)).take_as(revision or encoder.revision)
        return encoder
    if name == FUNCTION:
        raise DreamlabelError(
            "the model was made with a function as its encoder. Open it in Python, with "
            "Model.load(folder, encoder=that_function)."
        )
    if revision is None:
        return joined([_load_part(part, None, by_word) for part in part_names(check_encoder_name(name))])
    return joined([_load_part(*part, by_word) for part in stored_parts(name, revision)])


def _load_part(name: str, stored: str | None, by_word: bool) -> Encoder:
    if name in (OFFLINE, OWN_WORDS):
        return _offline(name, stored, by_word)
    revision = None if stored is None else Revision.parse(stored)
    if (width := _table_width(name)) is not None:
        commit = revision.files if revision else hub.find_commit(WORD_TABLE)
        table = PieceTable(commit, width, partial(hub.download, WORD_TABLE, commit, 1))
        return StaticEncoder(name, commit, by_word, table)
    # A stored hub model must not turn into a folder that lies in the working directory.
    if not Path(name).is_absolute():
        revision = revision or Revision.new(hub.find_commit(name), name)
        fetch = partial(hub.download, name, revision.files, revision.recipe)
        return PretrainedEncoder(name, str(revision), by_word, fetch)
    if (path := Path(name)).is_file():
        vectors = vector_file.VectorFile(path, expected=stored)
        return StaticEncoder(name, vectors.digest, by_word, vectors)
    if revision is None:
        revision = Revision.new(folders.digest(path, LATEST_RECIPE, expected=None), name)
    else:
        _unchanged(path, revision)
    return PretrainedEncoder(name, str(revision), by_word, partial(_unchanged, path, revision))


def has_word_vectors(name: str) -> bool:
    """Whether the encoder of this stored name gives a word one vector, whatever stands around it."""
    if part_names(name)[1:]:
        return False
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


def _offline(name: str, revision: str | None, by_word: bool) -> Encoder:
    if revision not in (None, RECIPE):
        raise DreamlabelError(
            f"this needs version {shorten(revision)} of the {name} encoder, but this dreamlabel has "
            f"version {RECIPE!r}. Install the dreamlabel that made it, or start again with this one."
        )
    return OfflineEncoder(name, by_word=by_word)


def _unchanged(folder: Path, revision: Revision) -> Path:
    """The weights load late, and vectors of other weights must not be cached under this revision."""
    folders.check_folder(folder, str(folder))
    folders.digest(folder, revision.recipe, expected=revision.files)
    return folder


def _malformed(name: object) -> DreamlabelError:
    return DreamlabelError(
        f"the encoder {shorten(name)} is neither an existing folder or file, nor a Hugging Face name such as "
        f"{ENGLISH_DOCUMENTS}. Give one of those, or use `--encoder offline`."
    )
