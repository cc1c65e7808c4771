"""Choices that a fitted model predicts, made for one block of subjects at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from tqdm import tqdm

from twostep.fitting.likelihood import Likelihood
from twostep.tasks.daw.stay.pairs import History, Sequence, reward_threshold

KINDS = {"one_step": "One step ahead", "free_running": "Running freely"}
BLOCK_SIZE = 2_000_000  # simulated trials held at once


class Prediction(NamedTuple):
    history: History  # what the agent has lived through: the subject's trials, or its own
    choice: np.ndarray  # (simulation, trial)


class Block(NamedTuple):
    sequence: Sequence
    observed: History
    predicted: dict[str, Prediction]  # by kind


def predict(likelihood: Likelihood, theta: np.ndarray, seed: int) -> Iterator[Block]:
    """A simulation of each kind for every draw in theta: (draw, subject, parameter)."""
    rng = np.random.default_rng(seed)
    threshold = reward_threshold(likelihood.trials, likelihood.dataset["reward_kind"])
    block = len(theta) * (np.cumsum(likelihood.counts) - 1) // BLOCK_SIZE
    blocks = np.split(np.arange(len(block)), np.flatnonzero(np.diff(block)) + 1)
    for subjects in tqdm(blocks, desc="simulating", unit="block", delay=5):
        part, draws = likelihood.select(subjects), theta[:, subjects]
        sequence = Sequence.of(part.trials, threshold)
        observed = sequence.observed(part.trials)

        second = part.replay(draws, ["p_choice1"])["p_choice1"]
        drawn = 1 + (rng.random(second.shape) < second).astype(np.int8)
        played = part.simulate(draws, int(rng.integers(2**31)), ["choice1", "state", "reward"])
        own = sequence.history(played["choice1"], played["state"], played["reward"])
        kinds = Prediction(observed, drawn), Prediction(own, own.choice)
        yield Block(sequence, observed, dict(zip(KINDS, kinds, strict=True)))


def beside(observed: np.ndarray, simulated: np.ndarray) -> pd.DataFrame:
    """Statistics beside the mean and 95% HDI of their simulations, which fill the first axis.

    A statistic that any simulation lacks is left blank: the others would be a biased sample.
    """
    whole = ~np.isnan(simulated).any(axis=0)
    low, high = np.where(whole, array_stats.hdi(np.nan_to_num(simulated), 0.95, axis=0).T, np.nan)
    mean = simulated.mean(axis=0)
    return pd.DataFrame({"observed": observed, "mean": mean, "hdi_low": low, "hdi_high": high})


def missed(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a check whose observed value lies outside the simulations' interval."""
    return table[(table["observed"] < table["hdi_low"]) | (table["observed"] > table["hdi_high"])]
