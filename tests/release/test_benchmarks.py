"""The benchmarks take too long to run here, but a rename must not break them unnoticed."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2] / "benchmarks"


def check_imports(modules, folder):
    done = subprocess.run(
        [sys.executable, "-c", f"import {', '.join(sorted(modules))}"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("folder", [ROOT, ROOT / "speed", ROOT / "models"], ids=lambda folder: folder.name)
def test_every_script_imports(folder):
    check_imports([file.stem for file in folder.glob("*.py")], folder)


def test_every_benchmark_with_a_folder_imports():
    check_imports(
        [f"benchmarks.{main.parent.name}.__main__" for main in ROOT.glob("*/__main__.py")], ROOT.parent
    )
