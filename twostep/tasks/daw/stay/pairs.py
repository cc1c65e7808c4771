"""Pairs of consecutive trials, for real choices and for many simulations of them at once."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

CELLS = ("rewarded_common", "rewarded_rare", "unrewarded_common", "unrewarded_rare")
TERMS = ("intercept", "reward", "transition", "reward:transition")
# One row per cell, one column per term.
CODING = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]], dtype=np.int8)

WINDOW = 20  # outcomes in the running mean that a magnitude must beat
TIE = 1e-9
_UNIT = 1e-12  # rewards are summed as whole numbers of this, so long sums gather no error


class History(NamedTuple):
    """Per trial, on the last axis: the first choice (1 or 2) and the outcome's place in CELLS."""

    choice: np.ndarray
    cell: np.ndarray


class Counts(NamedTuple):
    """Per subject and cell, on the last two axes."""

    stays: np.ndarray
    pairs: np.ndarray


def reward_threshold(trials: pd.DataFrame, reward_kind: str) -> float | None:
    """What a binary reward must exceed to count as one; None for magnitudes."""
    if reward_kind == "magnitude":
        return None
    low, high = trials["reward"].min(), trials["reward"].max()
    return float((low + high) / 2) if low < high else 0.5


def _since(starts: np.ndarray) -> np.ndarray:
    rows = np.arange(len(starts))
    distance: np.ndarray = rows - np.maximum.accumulate(np.where(starts, rows, 0))
    return distance


@dataclass(frozen=True)
class Sequence:
    """How the rows of a trial table follow one another, whatever was chosen in them."""

    subjects: list[str]
    subject: np.ndarray  # per row, its place in `subjects`
    position: np.ndarray  # kept trials before it in its session
    depth: np.ndarray  # classified trials that lead up to it without a gap
    threshold: float | None

    @classmethod
    def of(cls, trials: pd.DataFrame, threshold: float | None) -> Self:
        subject, subjects = pd.factorize(trials["subject"])
        session, _ = pd.factorize(trials["session"])
        first = (np.diff(subject, prepend=-1) != 0) | (np.diff(session, prepend=-1) != 0)
        position = _since(first)
        broken = first | (np.diff(trials["trial"].to_numpy(), prepend=0) != 1)
        if threshold is None:
            broken |= position == 1  # a first magnitude has nothing to be compared with
        return cls(list(subjects), subject, position, _since(broken), threshold)

    def rows(self, lags: int = 1) -> np.ndarray:
        """The rows with that many trials behind them: by default, the later trial of each pair."""
        return np.flatnonzero(self.depth >= lags)

    def rewarded(self, reward: np.ndarray) -> np.ndarray:
        if self.threshold is not None:
            return reward > self.threshold
        units = np.rint(reward.astype(float) / _UNIT).astype(np.int64)
        before = np.cumsum(units, axis=-1) - units  # may wrap around, which differences undo
        width = np.minimum(self.position, WINDOW)
        total = before - before[..., np.arange(len(width)) - width]
        above: np.ndarray = units * width - total > width * round(TIE / _UNIT)
        return above

    def history(self, choice: np.ndarray, state: np.ndarray, reward: np.ndarray) -> History:
        cell = 2 * (~self.rewarded(reward)).astype(np.int8) + (choice != state)
        return History(choice.astype(np.int8), cell)

    def observed(self, trials: pd.DataFrame) -> History:
        return self.history(*(trials[name].to_numpy() for name in ("choice1", "state", "reward")))

    def count(self, history: History, choice: np.ndarray, cells: int = len(CELLS)) -> Counts:
        """Stays and pairs. `choice` is the history's own, or choices drawn one step ahead of it."""
        later = self.rows()
        stay = choice[..., later] == history.choice[..., later - 1]
        bins = 2 * (cells * self.subject[later] + history.cell[..., later - 1]) + stay
        shape = (len(self.subjects), cells, 2)
        tallies = [np.bincount(row, minlength=np.prod(shape)) for row in np.atleast_2d(bins)]
        table = np.reshape(tallies, (*bins.shape[:-1], *shape))
        return Counts(table[..., 1], table.sum(axis=-1))
