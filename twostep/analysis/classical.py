"""Correlations and t-tests that give blanks, not errors, where the data cannot bear them.

They use scipy.special alone, because scipy.stats takes longer to import than most jobs run.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

Z_95 = float(special.ndtri(0.975))


class Estimate(NamedTuple):
    estimate: float = np.nan
    se: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan


class Correlation(NamedTuple):
    n: int
    r: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan


def _varies(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > 1e-12 * max(1.0, np.abs(values).max()))


def t_test(estimate: float, se: float, df: float) -> Estimate:
    """The 95% interval and two-sided p of an estimate."""
    margin = special.stdtrit(df, 0.975) * se
    p = 2 * special.stdtr(df, -abs(estimate) / se)
    return Estimate(estimate, se, estimate - margin, estimate + margin, p)


def mean_test(values: pd.Series) -> Estimate:
    """A one-sample t-test of the values that are not blank."""
    known = values.dropna().to_numpy(float)
    if len(known) < 2 or not _varies(known):
        return Estimate()
    return t_test(known.mean(), known.std(ddof=1) / np.sqrt(len(known)), len(known) - 1)


def pearson(x: pd.Series, y: pd.Series, partialled: int = 0) -> Correlation:
    """Pearson's r over the index entries that both have, with Fisher's 95% interval.

    `partialled` counts the covariates that were regressed out of both.
    """
    both = pd.concat([x, y], axis=1, join="inner").dropna().to_numpy(float)
    n = len(both)
    df = n - 2 - partialled
    if df < 2 or not all(map(_varies, both.T)):
        return Correlation(n)
    r = np.corrcoef(both.T)[0, 1]
    with np.errstate(divide="ignore"):  # at r = ±1
        low, high = np.tanh(np.arctanh(r) + np.array([-Z_95, Z_95]) / np.sqrt(df - 1))
    return Correlation(n, r, low, high, special.betainc(df / 2, 0.5, 1 - r**2))
