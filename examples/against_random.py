"""What the examples share: a method against its random baseline, over paired seeds."""

import argparse

import numpy as np

from dreamlabel.lab import paired_difference


def compare(measure, trial, repeats):
    """`trial(seed, is_active)` gives a score from 0 to 1. A seed fixes the data for both sides."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--repeats", type=int, default=repeats, help=f"paired seeds ({repeats})")
    seeds = range(parser.parse_args().repeats)
    if len(seeds) < 2:
        parser.error("an interval needs --repeats of at least 2")
    active, random = 100 * np.array([[trial(seed, side) for seed in seeds] for side in (True, False)])
    mean, low, high = paired_difference(active, random)
    verdict = "a win" if low > 0 else "a loss" if high < 0 else "no clear difference"
    print(f"{measure}, {len(seeds)} seeds")
    print(f"active {active.mean():.1f}, random {random.mean():.1f}")
    print(f"difference {mean:+.1f} (95% interval {low:+.1f} to {high:+.1f}): {verdict}")
