"""A model's own copy of an encoder that is a local folder or file, so that the model can be moved."""

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path, PureWindowsPath

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.encoders.joined import JOIN
from dreamlabel.encoders.registry import load_encoder, stored_parts
from dreamlabel.encoders.revision import Revision
from dreamlabel.encoders.travelling import local_files

COPIES = "encoders"


def copy_local_parts(folder: Path, encoder: str, revision: str, drafts: ExitStack) -> set[Path]:
    """The files are put in place when `drafts` closes. Returns the folder of each part's."""
    places = set()
    for name, own in stored_parts(encoder, revision):
        if Path(name).is_absolute():
            load_encoder(name, by_word=False, revision=own)  # it refuses files that have changed
            places.add(place := _copy_of(folder, name, own).parent)
            for relative, path in local_files(name, own).items():
                shutil.copyfile(path, drafts.enter_context(staged(place / relative)))
    return places


def drop_other_copies(folder: Path, kept: set[Path]) -> None:
    """Those of an earlier model in this folder."""
    for place in set((folder / COPIES).glob("[0-9a-f]" * 32)) - kept:
        shutil.rmtree(place, ignore_errors=True)


def with_copies(folder: Path, encoder: str, revision: str) -> str:
    """The original goes first, so that a project which starts from the model does not need its folder."""
    return JOIN.join(_found(folder, name, own) for name, own in stored_parts(encoder, revision))


def _found(folder: Path, name: str, revision: str) -> str:
    if "/" not in name.replace("\\", "/") or not (copy := _copy_of(folder, name, revision)).exists():
        return name
    with suppress(DreamlabelError):
        if Path(name).is_absolute():
            return load_encoder(name, by_word=False, revision=revision).name
    return str(copy.resolve())


def _copy_of(folder: Path, name: str, revision: str) -> Path:
    return folder / COPIES / Revision.parse(revision).files[:32] / PureWindowsPath(name).name
