"""Arbitration trials under the names that the equations use, and agents' outcomes as trials."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from twostep.equations.model import Model
from twostep.tasks.arbitration import task
from twostep.tasks.arbitration.catalogue import PARAMETERS

OUTCOMES = ["choice1", "choice2", "state", "final_state", "reward"]
TIMEOUTS = ["timeout1", "timeout2"]
TIMES = ["rt1", "rt2", "onset1", "onset2", "onset3"]


def constants(dataset: dict[str, Any], settings: None = None) -> dict[str, float]:
    return {
        "training_rate_mb": 0.15,
        "training_rate_mf": 0.18,
        "payout_probability": task.PAYOUT_PROBABILITY,
        "timeouts_are_random": float(dataset["timeouts"] == "random"),
    }


def starting_point(model: Model) -> task.Array:
    """The authors' starting values, on the probit scale."""
    low, high = np.array([parameter.bounds for parameter in model.free], dtype=float).T
    start = np.array([PARAMETERS[name].start for name in model.names])
    point: task.Array = ndtri((start - low) / (high - low))
    return point


def columns(
    trials: pd.DataFrame, constants: Mapping[str, float], rng: np.random.Generator | None
) -> Mapping[str, ArrayLike]:
    """An agent has had the subject's training, and plays their conditions and token values."""
    subjects, training = trials.groupby("subject", sort=False), trials["training"] == 1
    given = (*OUTCOMES, *task.VALUES, "complexity", "training", "transition_probability")
    changed = (trials[task.VALUES] != subjects[task.VALUES].shift()).any(axis=1)
    return {
        **{name: trials[name] for name in given},
        **{f"drawn{n}": trials[f"timeout{n}"] * constants["timeouts_are_random"] for n in (1, 2)},
        "restarts": ~trials.duplicated("subject"),
        "goal": task.goal(trials),
        "values_changed": changed & ~training,
        "ends_training": training & (subjects["training"].shift(-1) != 1),
        "leaked_reward": trials["reward"] * (training if rng else 1),  # no agent sees ahead
    }


def played(trials: pd.DataFrame, outcomes: Mapping[str, task.Array]) -> pd.DataFrame:
    whole = {name: outcomes[name].astype(int) for name in OUTCOMES[:4]}
    return trials.drop(columns=TIMES, errors="ignore").assign(**whole, reward=outcomes["reward"])
