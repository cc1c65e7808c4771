"""Two-step trials under the names that the equations use, and agents' outcomes as trials."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from twostep.tasks.daw.models import walks

SCHEDULE = [f"schedule{option}" for option in range(1, 5)]
OUTCOMES = ["choice1", "state", "choice2", "reward"]

_PAPER_KALMAN = {
    "observation_sd": walks.PAYOUT_SD,
    "starting_sd": walks.PAYOUT_SD,
    "diffusion_sd": walks.STEP_SD,
    "decay": walks.DECAY,
    "centre": walks.CENTRE,
}
KALMAN = {
    "paper": _PAPER_KALMAN,
    # Chosen by their fit to people (docs/reviewers.md). They do not describe the task's walks.
    "binary": _PAPER_KALMAN | {"decay": 0.8, "centre": 0.15},
}


def constants(dataset: dict[str, Any], kalman: str | dict[str, float] | None) -> dict[str, float]:
    binary = dataset["reward_kind"] == "binary"
    default = KALMAN["binary" if binary else "paper"]
    learner = KALMAN[kalman] if isinstance(kalman, str) else default | (kalman or {})
    return {
        "p_common": dataset["transition_probability"],
        "binary_rewards": float(binary),
        **learner,
    }


def columns(
    trials: pd.DataFrame, constants: Mapping[str, float], rng: np.random.Generator | None
) -> Mapping[str, ArrayLike]:
    """An agent plays the data's own reward schedule, or else new walks."""
    found: dict[str, ArrayLike] = {n: trials[n] for n in (*OUTCOMES, "left") if n in trials}
    found["restarts"] = restarts = ~trials.duplicated(["subject", "session"]).to_numpy()
    if rng is None:
        return found | dict.fromkeys(SCHEDULE, 0)
    if set(SCHEDULE) <= set(trials):
        return found | {name: trials[name] for name in SCHEDULE}
    walk = walks.probabilities if constants["binary_rewards"] else walks.magnitudes
    lengths = np.diff(np.flatnonzero(restarts), append=len(trials))
    return found | dict(
        zip(SCHEDULE, np.concatenate([walk(n, rng) for n in lengths]).T, strict=True)
    )


def played(trials: pd.DataFrame, outcomes: Mapping[str, NDArray[np.float64]]) -> pd.DataFrame:
    whole = {name: outcomes[name].astype(int) for name in OUTCOMES[:3]}
    return trials.drop(columns=["rt1", "rt2"], errors="ignore").assign(
        **whole, reward=outcomes["reward"], common=(whole["choice1"] == whole["state"]).astype(int)
    )
