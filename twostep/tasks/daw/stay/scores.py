"""Each subject's stay probabilities, Eppinger scores and regression weights."""

import numpy as np
import pandas as pd
from scipy.special import logit

from twostep.tasks.daw.stay.pairs import CELLS, CODING, Counts, Sequence, reward_threshold

WEIGHTS = ("b_intercept", "b_reward", "b_transition", "b_interaction")
STAY_SCORES = {
    "mf_diff": "the model-free score",
    "mb_diff": "the model-based score",
    "stay": "overall staying",
}


def scores(counts: Counts) -> dict[str, np.ndarray]:
    """Each measure per subject; blank where it needs a cell that is empty."""
    with np.errstate(invalid="ignore"):
        share = counts.stays / counts.pairs
        overall = counts.stays.sum(axis=-1) / counts.pairs.sum(axis=-1)
    return dict(zip(CELLS, np.moveaxis(share, -1, 0), strict=True)) | {
        "mf_diff": share @ CODING[:, 1],
        "mb_diff": share @ CODING[:, 3],
        "stay": overall,
    }


def flags(counts: Counts) -> np.ndarray:
    """Why a subject's regression has no estimate; empty where it has one."""
    switches = counts.pairs - counts.stays
    reasons = {
        "no pairs": counts.pairs.sum(axis=-1) == 0,
        "always stays": switches.sum(axis=-1) == 0,
        "never stays": counts.stays.sum(axis=-1) == 0,
        "empty cell": (counts.pairs == 0).any(axis=-1),
        "separation": ((counts.stays == 0) | (switches == 0)).any(axis=-1),
    }
    return np.select(list(reasons.values()), list(reasons), default="")


def weights(counts: Counts) -> np.ndarray:
    """Maximum likelihood in closed form: with four terms for four cells, the fit is exact."""
    estimable = flags(counts) == ""
    result = np.full(counts.pairs.shape, np.nan)
    result[estimable] = logit(counts.stays[estimable] / counts.pairs[estimable]) @ CODING / 4
    return result


def subject_table(trials: pd.DataFrame, reward_kind: str) -> pd.DataFrame:
    threshold = reward_threshold(trials, reward_kind)
    if "scored" in trials:  # a second half carries the first only for the learner to replay
        trials = trials[trials["scored"] == 1]
    sequence = Sequence.of(trials, threshold)
    history = sequence.observed(trials)
    counts = sequence.count(history, history.choice)
    return pd.DataFrame(
        {
            "subject": sequence.subjects,
            **scores(counts),
            "pairs": counts.pairs.sum(axis=-1),
            "mean_reward": trials["reward"].groupby(sequence.subject).mean().to_numpy(),
            **dict(zip(WEIGHTS, weights(counts).T, strict=True)),
            "flag": flags(counts),
        }
    )
