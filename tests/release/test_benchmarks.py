"""The benchmarks take too long to run here, but a rename must not break them unnoticed."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2] / "benchmarks"


@pytest.mark.parametrize("folder", [ROOT, ROOT / "speed"], ids=["benchmarks", "speed"])
def test_every_script_imports(folder):
    modules = ", ".join(sorted(file.stem for file in folder.glob("*.py")))
    done = subprocess.run(
        [sys.executable, "-c", f"import {modules}"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
