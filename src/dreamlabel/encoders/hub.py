"""Models from the Hugging Face hub. Its client is slow to import, so each function imports it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders.folders import MODEL_FILES, check_folder, first_line, unusable

PATIENCE = 8  # seconds


def find_commit(name: str) -> str:
    """Where the main branch stands now or, without a connection, where it stood at the last download."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        with _reaching(name, None):
            config = hf_hub_download(name, "config.json")
    except DreamlabelError:
        if not isinstance(known := try_to_load_from_cache(name, "config.json"), str):
            raise
        config = known
    return Path(config).parent.name


def download(name: str, commit: str, recipe: int) -> Path:
    """The folder of this commit. Only missing files need the network."""
    folder = _downloaded(name, commit, patterns := list(MODEL_FILES[recipe]))
    if folder is None:
        from huggingface_hub import snapshot_download

        with _reaching(name, commit):
            folder = Path(snapshot_download(name, revision=commit, allow_patterns=patterns))
    check_folder(folder, name)
    return folder


def _downloaded(name: str, commit: str, patterns: list[str]) -> Path | None:
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    with suppress(errors.CachedRepoTreeNotFoundError, OSError):
        # Without the list of files, a copy that lacks its pooling settings would pass for whole.
        get_cached_repo_tree(name, revision=commit)
        return Path(snapshot_download(name, revision=commit, allow_patterns=patterns, local_files_only=True))
    return None


@contextmanager
def _reaching(name: str, revision: str | None) -> Iterator[None]:
    """Run a download, after one quick request: the client's own retries take minutes to give up."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    log = logging.getLogger("huggingface_hub")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision), timeout=PATIENCE)
        yield
    except Exception as error:  # the hub client, its HTTP library and the disk share no error class
        raise unusable(name, _cause(error, revision)) from error
    finally:
        log.setLevel(level)


def _cause(error: Exception, revision: str | None) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status not in (401, 403, 404):
        return f"the download failed ({first_line(error)})"
    wanted = f"revision {revision} of it" if revision else "such model (and there is no such folder)"
    return f"the Hugging Face hub has no {wanted}, or will not share it without a login (HTTP {status})"
