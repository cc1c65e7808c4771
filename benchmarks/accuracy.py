"""The default sampler against long runs of M5 that were made apart from this project."""

import sys
from itertools import product

import pandas as pd

from benchmarks import workload
from twostep.fitting.grading import Graded

HIERARCHIES = {"weak": "correlated", "paper": "independent"}  # by their priors


def estimates(fit: Graded) -> pd.DataFrame:
    """The group table, with each correlation under both of its parameters."""
    pairs = fit.correlations
    both_ways = [
        pairs.assign(parameter=pairs[own], quantity="correlation:" + pairs[other])
        for own, other in ("xy", "yx")
        if len(pairs)
    ]
    return pd.concat([fit.group, *both_ways]).set_index(["parameter", "quantity"])


def distance(fit: Graded, yardstick: pd.DataFrame) -> str:
    """Over every row of the yardstick, which is a table like that of estimates()."""
    ours = estimates(fit).loc[yardstick.index]
    gap = (ours["mean"] - yardstick["mean"]).abs() / yardstick["sd"]
    beyond, widths = gap - 2 * yardstick["mcse"] / yardstick["sd"], ours["sd"] / yardstick["sd"]
    return (
        f"largest gap {gap.max():.2f} SD, or {beyond.max():.2f} beyond twice the yardstick's error "
        f"{beyond.idxmax()}; SDs {widths.min():.2f} to {widths.max():.2f} of its; {fit.grade}"
    )


def main() -> None:
    folder = workload.reference_folder()
    if folder is None:
        sys.exit("This needs independent values, in a folder `reference` beside TWOSTEP_DATA.")
    for size, seed, (priors, hierarchy) in product((100, 548), range(1, 6), HIERARCHIES.items()):
        table = pd.read_csv(folder / f"m5-{hierarchy}.csv", index_col=["parameter", "quantity"])
        seconds, fit = workload.timed_fit(workload.pose(workload.people("M5", size), priors), seed)
        found = distance(fit, table[table["dataset"] == f"gillan_{size}"])
        print(f"{size}, {hierarchy}, seed {seed}: {found}; {seconds:.1f} CPU s", flush=True)
