"""Rewards that the task cannot have paid, and which would change the scale of all the others."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.cells import Mask, code
from twostep.data.locate import Entry
from twostep.data.order import ENOUGH_TRIALS, run_starts
from twostep.data.problems import Problems
from twostep.data.table import RawTrials

RARE_BESIDE_TWO = 0.1  # share of trials
RARE = 0.05
WIDE_GAP = 1 / 3  # of the span of the rewards on its near side
VAST_GAP = 20  # times the span of the rest; values beyond it are strays even if they are many
CHANCE_GAP = 50  # divided by the number of trials, it allows for the gaps of a small sample
NARROWEST = 0.25  # share of `reward_range` that magnitudes must cover
FLAT, ENOUGH_TO_VARY = 0.05, 40  # a share of the span of all rewards, and trials in a session
ENOUGH_TO_COVER = 200  # trials; fewer may cover less


def stray_remedy(column: str) -> str:
    return (
        f"If such a cell marks a missed trial, add `missed_when: {{{column}: [the value]}}`. If it "
        "is a slip, or some files code rewards differently, correct the files. `reward_range` must "
        "be what the task really pays: never widen it to let a stray value in."
    )


def _beyond_a_gap(values: NDArray[Any], counts: NDArray[Any]) -> Mask:
    """Among values in rising order, the few at either end that a wide gap parts from the rest."""
    below = np.cumsum(counts)[:-1] / counts.sum()
    gaps = np.diff(values)
    wide = gaps > 1.5 * np.median(gaps)
    few = np.where(gaps > VAST_GAP * (np.ptp(values) - gaps), 0.5, RARE)
    part, low, high = WIDE_GAP + CHANCE_GAP / counts.sum(), 0, len(values) - 1
    while True:
        near = np.arange(low, high)
        lows = wide[near] & (gaps[near] > part * (values[high] - values[near + 1]))
        highs = wide[near] & (gaps[near] > part * (values[near] - values[low]))
        lows, highs = (
            near[lows & (below[near] < few[near])],
            near[highs & (1 - below[near] < few[near])],
        )
        if not len(lows) and not len(highs):
            return ~np.isin(values, values[low : high + 1])
        low, high = max(lows + 1, default=low), min(highs, default=high)


def _strays(paid: NDArray[Any], runs: pd.DataFrame, lowest: float) -> NDArray[Any]:
    values, counts = np.unique(paid, return_counts=True)
    if len(values) <= 2:
        return values[:0]
    share, minor = counts / len(paid), np.argsort(-counts, kind="stable")[2:]
    two_valued = runs.loc[runs["size"] >= ENOUGH_TRIALS, "nunique"] <= 2
    if share[minor].sum() < RARE_BESIDE_TWO or two_valued.mean() > 0.5:
        return values[minor]
    stray = _beyond_a_gap(values, counts)
    if share[fractions := values % 1 != 0].sum() < RARE / 5:
        stray |= fractions
    # The commonest mark of a miss lies too near to 0 to leave a gap.
    stray |= (values == -1) & (lowest == -1) & (values[1] >= 0) & (share < RARE)
    return np.asarray(values[stray])


def check_rewards(raw: RawTrials, played: Mask, entry: Entry, problems: Problems) -> None:
    column, (low, high) = entry["columns"]["reward"], entry["reward_range"]
    paid = np.round(low + raw.table["reward"].to_numpy()[played] * (high - low), 6)
    confirmed = {code(value) for value in entry.get("confirmed_rewards", [])}
    by_run = pd.Series(paid, np.flatnonzero(played)).groupby(
        np.cumsum(run_starts(raw.table))[played]
    )
    runs = by_run.agg(["size", "nunique", "min", "max", "idxmin"])
    strays = _strays(paid, runs, low)
    span = np.ptp(paid[~np.isin(paid, strays)])
    flat = runs[(runs["size"] >= ENOUGH_TO_VARY) & (runs["max"] - runs["min"] < FLAT * span)]
    stray = np.isin(paid, [value for value in strays if code(value) not in confirmed])
    narrowest = NARROWEST * min(1, len(paid) / ENOUGH_TO_COVER)
    if stray.any():
        usual = np.unique(paid[~stray])
        cells = zip(np.flatnonzero(played)[stray], paid[stray], strict=True)
        problems.add(
            f"Column '{column}' has rewards unlike the others, which "
            f"{'are' if len(usual) == 2 else 'run from'} {usual[0]:g} "
            f"{'and' if len(usual) == 2 else 'to'} {usual[-1]:g}.",
            f"{stray_remedy(column)} Only if the task does pay them, list them under "
            "`confirmed_rewards`.",
            (f"{raw.place(i)}, column '{column}': '{code(value)}'" for i, value in cells),
            int(stray.sum()),
        )
    elif np.ptp(paid) < (high - low) * (1 - 1e-6 if len(pd.unique(paid)) <= 2 else narrowest):
        problems.add(
            f"Column '{column}' runs from {paid.min():g} to {paid.max():g}, but `reward_range` is "
            f"[{low}, {high}].",
            "Give the lowest and the highest reward that the task can pay, and check the column.",
        )
    elif len(flat):
        problems.add(
            f"Some subjects' rewards in column '{column}' hardly vary, unlike the others'.",
            "Check that their files code rewards like the rest, and that `missed_when` does not "
            "match their wins or losses. If their rewards were not saved, list them in "
            "`exclude.subjects`.",
            (f"{raw.who(r['idxmin'])}: {r['min']:g} to {r['max']:g}" for _, r in flat.iterrows()),
        )
