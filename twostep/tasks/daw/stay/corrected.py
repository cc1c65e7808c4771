"""The stay regression, corrected for having chosen the better option (Akam, Costa & Dayan, 2015).

Someone who has found the better option tends to stay, and also to be rewarded after common
transitions and not after rare ones. That alone can look like a reward × transition effect.
"""

import numpy as np
import pandas as pd

from twostep.tasks.daw.models.encoding import SCHEDULE
from twostep.tasks.daw.stay.pairs import CELLS, CODING, TERMS, Sequence, reward_threshold
from twostep.tasks.daw.stay.regression import aligned, mixed_logistic, unfitted

NO_SCHEDULE = "The data hold no reward schedule, so the better option is not known."

# The four cells, after the worse option (−1), a tie (0) and the better option (+1).
_CODING = np.column_stack([np.tile(CODING, (3, 1)), np.repeat([-1, 0, 1], len(CELLS))])
_TERMS = (*TERMS, "correct")


def chose_better(trials: pd.DataFrame) -> np.ndarray:
    """+1 where choice 1 commonly leads to the state with the best scheduled option, else −1.

    0 where the two states' best options are equal.
    """
    best = trials[SCHEDULE].to_numpy().reshape(-1, 2, 2).max(axis=2)
    better: np.ndarray = np.sign(best[:, 1] - best[:, 0]) * (2 * trials["choice1"].to_numpy() - 3)
    return better.astype(np.int8)


def corrected_regression(
    trials: pd.DataFrame, reward_kind: str, covariates: pd.DataFrame
) -> pd.DataFrame:
    if not set(SCHEDULE) <= set(trials) or trials[SCHEDULE].isna().any(axis=None):
        return unfitted(_TERMS, NO_SCHEDULE)
    sequence = Sequence.of(trials, reward_threshold(trials, reward_kind))
    history = sequence.observed(trials)
    finer = history._replace(cell=history.cell + len(CELLS) * (chose_better(trials) + 1))
    counts = sequence.count(finer, finer.choice, cells=len(_CODING))
    return mixed_logistic(counts, _CODING, _TERMS, aligned(covariates, sequence.subjects))
