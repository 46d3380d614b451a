"""The letters experiment of Šabata 2017: a CRF learns to read sentences spelt in 4 x 4 images.

python -m benchmarks.letters SENTENCES_FILE -o FOLDER
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from benchmarks.letters.data import letter_images, read_sentences
from benchmarks.letters.report import Results, draw_plots, table
from benchmarks.letters.run import ARMS, STARTING_SENTENCES, pool_size, run, split
from dreamlabel import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.core.settings import whole_number


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, help="English sentences, in any format that dreamlabel reads")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for the plots and curves")
    parser.add_argument("--repeats", type=int, default=10, help="splits, each shared by all arms (10)")
    parser.add_argument("--rounds", type=int, default=50, help="sentences asked after the first 3 (50)")
    parser.add_argument("--sentences", type=int, default=1000, help="70%% are the pool, 30%% the test (1000)")
    parser.add_argument("--noise", type=float, default=0.0, help="standard deviation of pixel noise (0)")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args(arguments)


def check(options: argparse.Namespace) -> None:
    for name, least in {"repeats": 2, "rounds": 1, "sentences": 1, "seed": 0}.items():
        whole_number(f"--{name}", getattr(options, name), least)
    if not 0 <= options.noise < np.inf:
        raise DreamlabelError(f"--noise must be a number of at least 0, not {options.noise}.")
    if (pool := pool_size(options.sentences)) < STARTING_SENTENCES + options.rounds:
        raise DreamlabelError(
            f"a pool of {pool} is too small for {STARTING_SENTENCES} starting sentences and "
            f"{options.rounds} rounds. Raise --sentences, or lower --rounds."
        )


def experiment(texts: list[str], options: argparse.Namespace) -> Results:
    images, results = letter_images(), {arm: [] for arm in ARMS}
    for repeat in track(range(options.repeats), "Repeats", console=Console(stderr=True), transient=True):
        rng = np.random.default_rng([options.seed, repeat])
        pool, test = split(texts, options.sentences, images, options.noise, rng)
        seed = int(rng.integers(2**31))
        for arm, strategy in ARMS.items():
            results[arm].append(run(strategy, pool, test, options.rounds, seed))
    return results


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    try:
        check(options)
        texts = read_sentences(options.file, options.sentences)
        # Entered first, so that a folder that cannot be written is refused before the work.
        with staged(options.output / "letters.json") as draft:
            results = experiment(texts, options)
            curves = {arm: [curve._asdict() for curve in runs] for arm, runs in results.items()}
            draft.write_text(json.dumps(curves, default=np.ndarray.tolist))
        draw_plots(results, options.output)
    except DreamlabelError as error:
        sys.exit(f"Error: {error}")
    print(table(results))


if __name__ == "__main__":
    main()
