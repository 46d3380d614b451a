"""A policy on disk: one safetensors file, with JSON settings in its header. Opening one runs no code."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.files import staged
from dreamlabel.core.tasks import Task

FORMAT_VERSION = 1
MOST_BYTES = 100 * 2**20
_KEY = "dreamlabel policy"
_HEADER_START = 8  # safetensors begins with the header's length, as a little-endian integer


@dataclass(frozen=True, eq=False)
class StoredPolicy:
    kind: str  # which class reads it
    by_word: bool  # whether it picks sequences, not documents
    tensors: dict[str, np.ndarray]
    settings: dict[str, Any] = field(default_factory=dict)

    def check_fits(self, task: Task) -> None:
        if self.by_word != task.by_word:
            serves = "spans and tags" if self.by_word else "classify and multilabel"
            raise DreamlabelError(f"this policy serves {serves}, not {task.name}. Pretrain one for the task.")

    def check_kind(self, kind: str) -> None:
        if self.kind != kind:
            raise DreamlabelError(
                f"this policy is of the kind {shorten(self.kind)}, not {kind!r}. The strategy dream takes "
                "any kind, and pretraining goes on only by a method that makes the same kind."
            )

    def to_bytes(self) -> bytes:
        tensors = {name: np.array(tensor, order="C") for name, tensor in self.tensors.items()}
        header = {
            "format": FORMAT_VERSION,
            "kind": self.kind,
            "by_word": self.by_word,
            "settings": self.settings,
        }
        return save(tensors, {_KEY: json.dumps(header | {"sha256": _digest(header, tensors)})})

    @classmethod
    def from_bytes(cls, content: bytes) -> "StoredPolicy":
        try:
            return cls._parse(content)
        except DreamlabelError:
            raise
        except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise DreamlabelError("this is not a policy file, or it is damaged.") from None

    @classmethod
    def _parse(cls, content: bytes) -> "StoredPolicy":
        end = _HEADER_START + int.from_bytes(content[:_HEADER_START], "little")
        metadata = json.loads(content[_HEADER_START:end])
        if _KEY not in metadata.get("__metadata__", {}):
            raise DreamlabelError("these weights are not a policy. `dreamlabel pretrain` makes one.")
        header = json.loads(metadata["__metadata__"][_KEY])
        if header["format"] > FORMAT_VERSION:
            raise DreamlabelError("the policy was saved by a newer dreamlabel. Upgrade to open it.")
        tensors = load(content)
        if header.pop("sha256") != _digest(header, tensors):
            raise DreamlabelError("the policy is damaged: its checksum is wrong.")
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise DreamlabelError("the policy is damaged: it has weights that are not finite.")
        match header:
            case {"kind": str(kind), "by_word": bool(by_word), "settings": dict(settings)}:
                return cls(kind, by_word, tensors, settings)
        raise DreamlabelError("the policy is damaged: its header is not a policy's.")


def write_policy(path: Path, policy: StoredPolicy) -> None:
    with staged(path) as draft:
        draft.write_bytes(policy.to_bytes())


def read_policy(path: Path) -> StoredPolicy:
    with located(str(path)):
        try:
            with path.open("rb") as file:
                content = file.read(MOST_BYTES + 1)
        except (OSError, ValueError) as error:  # the second for a name that no file can have
            raise DreamlabelError(f"cannot be read: {getattr(error, 'strerror', error)}.") from None
        if len(content) > MOST_BYTES:
            raise DreamlabelError(f"this is not a policy file: it is over {MOST_BYTES // 2**20} MiB.")
        return StoredPolicy.from_bytes(content)


def _digest(header: dict[str, Any], tensors: dict[str, np.ndarray]) -> str:
    digest = sha256(json.dumps(header, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()
