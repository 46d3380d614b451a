"""Models from the Hugging Face hub."""

import re
from pathlib import Path

from dreamlabel.encoders.folders import MODEL_FILES, check_folder, unusable

PATIENCE = 8  # seconds


def is_commit(revision: str) -> bool:
    return re.fullmatch("[0-9a-f]{40}", revision) is not None


def find_commit(name: str, branch: str | None) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json", revision=branch)).parent.name
    except Exception as error:
        raise unusable(name, f"the download failed ({error})") from error


def download(name: str, commit: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, revision=commit, allow_patterns=list(MODEL_FILES)))
    except Exception as error:
        raise unusable(name, f"the download failed ({error})") from error
    check_folder(folder, name)
    return folder
