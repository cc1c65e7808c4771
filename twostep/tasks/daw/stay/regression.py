"""The group stay regression: logistic, with correlated random effects for subjects."""

import warnings
from dataclasses import dataclass
from typing import Self

import glmm
import numpy as np
import pandas as pd
from scipy.special import ndtr

from twostep.analysis.classical import Z_95
from twostep.tasks.daw.stay.pairs import CELLS, CODING, TERMS, Counts, Sequence, reward_threshold

# No predictor is scaled so that log odds could be this uncertain, unless they run to infinity.
UNBOUNDED_SE = 20

TOO_FEW = "Too few subjects have pairs of consecutive trials for a group regression."
SEPARATED = (
    "In some condition or group there are no stays, or no switches, so the weights have no finite "
    "estimate."
)
COLLINEAR = "Some predictors are copies or combinations of others, so their weights are undefined."
NOT_CONVERGED = "The regression did not converge, as happens when a whole group always stays."
SINGULAR = (
    "The fit is singular: the data cannot show how every weight varies between subjects, as is "
    "common in small samples. If you quote the boundary estimates, say that the fit was singular."
)


@dataclass(frozen=True)
class Regression:
    names: list[str]
    flag: str
    weights: np.ndarray
    se: np.ndarray
    fitted: np.ndarray  # the chance of a stay in each subject's cells that have pairs
    covariance: np.ndarray  # of the subjects' weights

    @classmethod
    def blank(cls, names: list[str], flag: str) -> Self:
        unknown = np.full(len(names), np.nan)
        return cls(names, flag, unknown, unknown, np.empty(0), np.empty(0))

    def estimates(self) -> pd.DataFrame:
        z, margin = self.weights / self.se, Z_95 * self.se
        columns = {"term": self.names, "estimate": self.weights, "se": self.se}
        limits = {"ci_low": self.weights - margin, "ci_high": self.weights + margin}
        return pd.DataFrame(columns | limits | {"z": z, "p": 2 * ndtr(-np.abs(z))})

    def table(self) -> pd.DataFrame:
        """The numbers of a singular fit stand apart, so that nobody takes them for a test."""
        shown = Regression.blank(self.names, self.flag) if self.flag else self
        estimate, se = np.where(self.flag == SINGULAR, [self.weights, self.se], np.nan)
        return shown.estimates().assign(flag=self.flag, boundary_estimate=estimate, boundary_se=se)


def _attempt(
    names: list[str], design: np.ndarray, subject: np.ndarray, counts: Counts
) -> Regression:
    cell = np.unique(design[:, : len(TERMS)], axis=0, return_inverse=True)[1]
    totals = [np.bincount(cell, n, len(CELLS)) for n in (counts.stays, counts.pairs - counts.stays)]
    if np.min(totals) == 0:
        return Regression.blank(names, SEPARATED)
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return Regression.blank(names, COLLINEAR)

    # The formula holds our own names only, never a user's.
    columns = {f"x{number}": design[:, number] for number in range(1, design.shape[1])}
    varying = " + ".join(list(columns)[: len(TERMS) - 1])
    formula = f"stay ~ {' + '.join(columns)} + (1 + {varying} | subject)"
    data = columns | {"stay": counts.stays / counts.pairs, "subject": pd.Categorical(subject)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", glmm.DiagnosticWarning)  # the fit itself holds them too
        fit = glmm.fit(data, formula, "binomial", weights=counts.pairs.astype(float))
    if not fit.converged or fit.diagnostics["boundary"] == "upper_limit":
        return Regression.blank(names, NOT_CONVERGED)
    if not np.all(fit.se < UNBOUNDED_SE):
        return Regression.blank(names, SEPARATED)
    with np.errstate(invalid="ignore"):  # a variance of 0 has no correlations
        sd, correlation = fit.stddev_corr(0)
    covariance = np.nan_to_num(correlation) * np.outer(sd, sd)
    flag = SINGULAR if fit.singular else ""
    return Regression(names, flag, fit.beta, fit.se, fit.fitted, covariance)


def unfitted(terms: tuple[str, ...], flag: str) -> pd.DataFrame:
    return Regression.blank(list(terms), flag).table()


def regress(
    counts: Counts, coding: np.ndarray, terms: tuple[str, ...], covariates: pd.DataFrame
) -> Regression:
    """Fit binomial counts per subject and cell, which have the likelihood of the single pairs.

    `coding` has a row per cell and a column per term. TERMS come first, and only they vary between
    subjects. `covariates` has a row per subject, and each of its columns interacts with every term.
    """
    subject, cell = np.nonzero(counts.pairs)
    between = np.column_stack([np.ones(len(covariates)), covariates.to_numpy(float)])
    design = np.hstack([coding[cell] * column[subject, None] for column in between.T])
    names = list(terms)
    for covariate in covariates.columns:
        name = f"{covariate} (covariate)" if covariate in terms else covariate
        names += [name, *(f"{term}:{name}" for term in terms[1:])]

    if len(np.unique(subject)) <= between.shape[1]:
        return Regression.blank(names, TOO_FEW)
    filled = Counts(counts.stays[subject, cell], counts.pairs[subject, cell])
    return _attempt(names, design, subject, filled)


def mixed_logistic(
    counts: Counts, coding: np.ndarray, terms: tuple[str, ...], covariates: pd.DataFrame
) -> pd.DataFrame:
    return regress(counts, coding, terms, covariates).table()


def aligned(covariates: pd.DataFrame, subjects: list[str]) -> pd.DataFrame:
    """The design columns of covariates.csv, in the order of these subjects."""
    return covariates.set_index("subject").loc[subjects]


def observed_counts(
    trials: pd.DataFrame, reward_kind: str, covariates: pd.DataFrame
) -> tuple[Counts, pd.DataFrame]:
    """Each subject's stays and pairs, and their covariates in the same order."""
    sequence = Sequence.of(trials, reward_threshold(trials, reward_kind))
    history = sequence.observed(trials)
    return sequence.count(history, history.choice), aligned(covariates, sequence.subjects)


def stay_regression(
    trials: pd.DataFrame, reward_kind: str, covariates: pd.DataFrame
) -> pd.DataFrame:
    counts, covariates = observed_counts(trials, reward_kind, covariates)
    return mixed_logistic(counts, CODING, TERMS, covariates)
