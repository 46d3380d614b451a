"""Time dreamlabel beside a peer in one run, and print the ratio."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

Work = Callable[[], object]
_SHIM = "avx2.so"


def race(*rivals: Work, rounds: int = 7) -> list[float]:
    """Each rival's median seconds. They take turns, so a slow spell of the machine falls on all alike."""
    for work in rivals:
        work()  # compiles and fills caches
    seconds = [[] for _ in rivals]
    for _ in range(rounds):
        for work, taken in zip(rivals, seconds, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [median(taken) for taken in seconds]


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{value:.3g} {unit}"


def report(work: str, peer: str, theirs: float, ours: float, quality: str) -> None:
    """One row of a Markdown table."""
    print(
        f"| {work} | {peer} | {duration(theirs)} | {duration(ours)} | {theirs / ours:.1f} | {quality} |",
        flush=True,
    )


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """With the option --avx2, which runs the script again under avx2.c and exits."""
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 and VNNI; needs Linux and cc")
    arguments = parser.parse_intermixed_args()
    if arguments.avx2 and _SHIM not in (preloaded := os.environ.get("LD_PRELOAD", "")):
        with TemporaryDirectory() as folder:
            shim, source = Path(folder, _SHIM), Path(__file__).with_name("avx2.c")
            subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", shim, source], check=True)
            environment = os.environ | {"LD_PRELOAD": f"{shim} {preloaded}".strip()}
            sys.exit(subprocess.run([sys.executable, *sys.orig_argv[1:]], env=environment).returncode)
    return arguments


def run(description: str, parts: dict[str, Callable[[str], None]]) -> None:
    """The command line of a speed script: a data folder, and the parts to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", help="the data folder")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default all")
    arguments = parse(parser)
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        parts[name](arguments.data)
