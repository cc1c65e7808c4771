"""The regression of a first choice on several earlier trials (Miller, Brody & Botvinick, 2016).

Each lag has the stay regression's four terms, signed by the choice made then. That is too many
weights for random effects, so subjects are pooled and the standard errors clustered by subject.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from twostep.analysis.classical import Estimate, t_test
from twostep.tasks.daw.stay.pairs import CODING, TERMS, History, Sequence, reward_threshold
from twostep.tasks.daw.stay.regression import TOO_FEW

LAG_TERMS = ("choice", *TERMS[1:])
UNESTIMABLE = (
    "The lagged weights have no finite estimate: there are too few unbroken runs of trials, or "
    "earlier trials predict some choices perfectly. Fewer `lags` may help."
)
_CHUNK = 20_000  # rows turned into floating point at once
_STEPS = 25  # Newton's method needs about six, unless the weights run to infinity


def labels(lags: int) -> pd.DataFrame:
    return pd.DataFrame(
        [(term, lag) for lag in range(1, lags + 1) for term in LAG_TERMS], columns=["term", "lag"]
    )


def design(history: History, rows: np.ndarray, lags: int) -> np.ndarray:
    """A column for a bias toward option 2, and then one for each row of `labels`."""
    signed = CODING[history.cell] * (2 * history.choice - 3)[:, np.newaxis]
    earlier = [signed.take(rows - lag, axis=0) for lag in range(1, lags + 1)]
    return np.hstack([np.ones((len(rows), 1), np.int8), *earlier])


def _derivatives(x: np.ndarray, y: np.ndarray, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    score, information = np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
    for start in range(0, len(y), _CHUNK):
        chunk = x[start : start + _CHUNK].astype(float)
        p = expit(chunk @ beta)
        score += (y[start : start + _CHUNK] - p) @ chunk
        chunk *= np.sqrt(p * (1 - p))[:, np.newaxis]
        information += chunk.T @ chunk
    return score, information


def logistic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Maximum-likelihood weights; all blank where they do not exist."""
    beta = np.zeros(x.shape[1])
    for _ in range(_STEPS):
        score, information = _derivatives(x, y, beta)
        if np.linalg.eigvalsh(information)[0] < 1e-6:
            break
        step = np.linalg.solve(information, score)
        beta += step
        if np.abs(step).max() < 1e-4:  # the error that is left is about its square
            return beta
    return np.full(len(beta), np.nan)


def _clustered_se(x: np.ndarray, y: np.ndarray, beta: np.ndarray, starts: np.ndarray) -> np.ndarray:
    subjects = zip(np.split(x, starts[1:]), np.split(y, starts[1:]), strict=True)
    scores, informations = zip(*(_derivatives(*own, beta) for own in subjects), strict=True)
    influence = np.linalg.solve(np.sum(informations, axis=0), np.transpose(scores))
    se: np.ndarray = np.sqrt((influence**2).sum(axis=1) * len(starts) / (len(starts) - 1))
    return se


def lagged_regression(trials: pd.DataFrame, reward_kind: str, lags: int) -> pd.DataFrame:
    sequence = Sequence.of(trials, reward_threshold(trials, reward_kind))
    history, rows = sequence.observed(trials), sequence.rows(lags)
    x, y = design(history, rows, lags), history.choice[rows] == 2
    starts = np.unique(sequence.subject[rows], return_index=True)[1]
    beta = logistic(x, y)
    flag = UNESTIMABLE if np.isnan(beta).any() else TOO_FEW if len(starts) < 2 else ""
    tests = [Estimate()] * len(beta)
    if not flag:
        errors = _clustered_se(x, y, beta, starts)
        tests = [t_test(b, se, len(starts) - 1) for b, se in zip(beta, errors, strict=True)]
    return labels(lags).join(pd.DataFrame(tests[1:])).assign(flag=flag)
