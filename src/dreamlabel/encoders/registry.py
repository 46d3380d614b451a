"""From a name to an encoder."""

import os
import re
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.encoders import folders, hub
from dreamlabel.encoders.base import Encoder
from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS, OTHER_DOCUMENTS, WORDS
from dreamlabel.encoders.offline import OFFLINE, RECIPE, OfflineEncoder
from dreamlabel.encoders.pretrained import PretrainedEncoder

_KNOWN = {
    spelling.lower(): name
    for name in (OFFLINE, ENGLISH_DOCUMENTS, OTHER_DOCUMENTS, WORDS)
    for spelling in (name, name.rpartition("/")[2])
}
# The hub's own rule, restated because its client is slow to import.
_PART = r"\w([\w.-]{0,94}\w)?"
_HUB_NAME = re.compile(rf"(?!.*(--|\.\.|\.git$))({_PART}/)?{_PART}", re.ASCII)


def check_encoder_name(name: str) -> str:
    """The name as it should be stored. Needs no network."""
    name = str(name) if isinstance(name, Path) else name
    if not isinstance(name, str) or not name.isprintable() or not name.strip():
        raise _malformed(name)
    if name.lower() == OFFLINE:
        return OFFLINE
    path = os.path.expanduser(name)  # noqa: PTH111 - Path's version raises for an unknown user
    if os.path.exists(path) or Path(path).anchor or name.startswith((".", "~")):  # noqa: PTH110
        folder = Path(path).resolve()
        folders.check_folder(folder, str(folder))
        return str(folder)
    if not _HUB_NAME.fullmatch(name):
        raise _malformed(name)
    return _KNOWN.get(name.lower(), name)


def load_encoder(name: str, *, by_word: bool, revision: str | None = None) -> Encoder:
    """The encoder at `revision`, by default the current one. Weights load when a text first needs them."""
    # A stored hub name must not turn into a folder that happens to lie in the working directory.
    if revision is None or not _HUB_NAME.fullmatch(str(name)) or not hub.is_commit(revision):
        name = check_encoder_name(name)
    name = _KNOWN.get(name.lower(), name)
    if name == OFFLINE:
        if revision not in (None, RECIPE):
            raise DreamlabelError(
                f"this needs version {shorten(revision)} of the offline encoder, but this dreamlabel has "
                f"version {RECIPE!r}. Install the dreamlabel that made it, or train it again."
            )
        return OfflineEncoder(by_word=by_word)
    if Path(name).is_absolute():
        digest = revision or folders.digest(Path(name))
        if revision:
            folders.unchanged(Path(name), digest)
        return PretrainedEncoder(name, digest, by_word, lambda: folders.unchanged(Path(name), digest))
    commit = revision if revision and hub.is_commit(revision) else hub.find_commit(name, revision)
    return PretrainedEncoder(name, commit, by_word, lambda: hub.download(name, commit))


def _malformed(name: object) -> DreamlabelError:
    return DreamlabelError(
        f"the encoder {shorten(name)} is neither a folder nor a Hugging Face name such as "
        f"{ENGLISH_DOCUMENTS}. Use one of those, or `--encoder offline`."
    )
