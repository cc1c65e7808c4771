"""Two-step trials as stan/two_step takes them, and its records as trials."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.fitting.model import Model
from twostep.tasks.daw.models import walks

UNIFORMS = 4  # an agent's trial: choice 1, transition, choice 2, reward
SCHEDULE = [f"schedule{option}" for option in range(1, 5)]
OUTCOMES = ["choice1", "option", "reward"]
COLUMNS = [
    *("log_lik_stage1", "log_lik_stage2", "p_choice1", "q_mb1", "q_mb2", "q_mf1", "q_mf2"),
    *("q1", "q2", "q3", "q4", "delta1", "delta2", *OUTCOMES),
]
_BONUS_COLUMNS = ("bonus", "second_bonus", "third_bonus", "fourth_bonus")

_PAPER_KALMAN = {
    "observation_sd": walks.PAYOUT_SD,
    "starting_sd": walks.PAYOUT_SD,
    "diffusion_sd": walks.STEP_SD,
    "decay": walks.DECAY,
    "centre": walks.CENTRE,
}
KALMAN = {
    "paper": _PAPER_KALMAN,
    "binary": _PAPER_KALMAN | {"observation_sd": 0.5, "starting_sd": 0.14, "centre": 0.5},
}


def columns(model: Model) -> list[str]:
    """The columns of Stan's record()."""
    bonuses = _BONUS_COLUMNS[: len(model.options) - 4]
    return [*COLUMNS, *(f"{bonus}{choice}" for bonus in bonuses for choice in (1, 2))]


def constants(dataset: dict[str, Any], kalman: str | dict[str, float] | None) -> dict[str, float]:
    binary = dataset["reward_kind"] == "binary"
    default = KALMAN["binary" if binary else "paper"]
    learner = KALMAN[kalman] if isinstance(kalman, str) else default | (kalman or {})
    return {
        "transition_probability": dataset["transition_probability"],
        "binary_rewards": float(binary),
        **{f"kalman_{name}": value for name, value in learner.items()},
    }


def codes(trials: pd.DataFrame) -> NDArray[np.int64]:
    option = 2 * (trials["state"] - 1) + trials["choice2"]
    starts_session = ~trials.duplicated(["subject", "session"])
    return np.array([trials["choice1"], option, starts_session], dtype=np.int64)


def values(trials: pd.DataFrame) -> NDArray[np.float64]:
    return np.array([trials["reward"]], dtype=np.float64)


def agent_values(
    trials: pd.DataFrame, dataset: dict[str, Any], rng: np.random.Generator
) -> NDArray[np.float64]:
    """values(), then the schedule that an agent plays: the data's own, or else new walks."""
    if set(SCHEDULE) <= set(trials):
        schedule = trials[SCHEDULE].to_numpy(dtype=np.float64)
    else:
        walk = walks.probabilities if dataset["reward_kind"] == "binary" else walks.magnitudes
        lengths = trials.groupby(["subject", "session"], sort=False).size()
        schedule = np.concatenate([walk(length, rng) for length in lengths])
    return np.vstack([values(trials), schedule.T])


def played(trials: pd.DataFrame, outcomes: dict[str, NDArray[np.float64]]) -> pd.DataFrame:
    """The trials with an agent's OUTCOMES in place of the subject's."""
    choice1, option = outcomes["choice1"].astype(int), outcomes["option"].astype(int)
    state = (option + 1) // 2
    return trials.drop(columns=["rt1", "rt2"], errors="ignore").assign(
        choice1=choice1,
        state=state,
        choice2=2 - option % 2,
        reward=outcomes["reward"],
        common=(choice1 == state).astype(int),
    )
