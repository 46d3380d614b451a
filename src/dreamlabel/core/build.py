"""Which dreamlabel this is, closely enough that the same one computes the same."""

import sys
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path


@cache
def build() -> str:
    """Installs from two commits share a version number, so the code and the shipped policies count too."""
    root, digest = Path(__file__).parents[1], sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*")):
        if name.endswith((".py", ".policy")):
            digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"dreamlabel {version('dreamlabel')} (code {digest.hexdigest()[:12]}, Python {python})"
