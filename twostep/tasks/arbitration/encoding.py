"""Arbitration trials as stan/arbitration takes them, and its records as trials."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from twostep.fitting.model import Model
from twostep.tasks.arbitration import task
from twostep.tasks.arbitration.catalogue import is_arbitrated

UNIFORMS = 5  # an agent's trial: two choices, two transitions and the payout
OUTCOMES = ["choice1", "choice2", "state", "final_state", "reward"]
TIMEOUTS = ["timeout1", "timeout2"]
TIMES = ["rt1", "rt2", "onset1", "onset2", "onset3"]


def by_stage(*names: str) -> list[str]:
    return [f"{name}_stage{stage}" for name in names for stage in (1, 2)]


def columns(model: Model) -> list[str]:
    """The columns of Stan's record(). Values are those of the chosen action."""
    common = by_stage("log_lik", "weight_mb", "q_mb", "q_mf", "q", "spe", "rpe")
    reliabilities = by_stage("reliability_mb", "reliability_mf") if is_arbitrated(model) else []
    return [*common, *OUTCOMES, *reliabilities]


def constants(dataset: dict[str, Any], kalman: None = None) -> dict[str, float]:
    return {
        "training_rate_mb": 0.15,
        "training_rate_mf": 0.18,
        "payout_probability": task.PAYOUT_PROBABILITY,
        "timeouts_are_random": float(dataset["timeouts"] == "random"),
    }


def starting_point(model: Model) -> task.Array:
    """The authors' starting values, on the probit scale."""
    low, high = np.array([parameter.bounds for parameter in model.free], dtype=float).T
    start = np.array([model.slots[parameter.slot - 1] for parameter in model.free])
    point: task.Array = ndtri((start - low) / (high - low))
    return point


def codes(trials: pd.DataFrame) -> task.Codes:
    subjects, training = trials.groupby("subject", sort=False), trials["training"] == 1
    changed = (trials[task.VALUES] != subjects[task.VALUES].shift()).any(axis=1) & ~training
    ends_training = training & (subjects["training"].shift(-1) != 1)
    given = trials[[*OUTCOMES[:4], *TIMEOUTS, "complexity"]].to_numpy().T
    phase = trials["training"] + ends_training
    return np.array([*given, task.goal(trials), changed, phase], dtype=np.int64)


def values(trials: pd.DataFrame) -> task.Array:
    return trials[["reward", *task.VALUES, "transition_probability"]].to_numpy(np.float64).T


def agent_values(
    trials: pd.DataFrame, dataset: dict[str, Any], rng: np.random.Generator
) -> task.Array:
    """An agent plays the subject's own conditions and token values."""
    return values(trials)


def played(trials: pd.DataFrame, outcomes: dict[str, task.Array]) -> pd.DataFrame:
    """The trials with an agent's OUTCOMES in place of the subject's."""
    whole = {name: outcomes[name].astype(int) for name in OUTCOMES[:4]}
    return trials.drop(columns=TIMES, errors="ignore").assign(**whole, reward=outcomes["reward"])
