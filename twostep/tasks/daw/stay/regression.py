"""The group stay regression: logistic, with correlated random effects for subjects."""

import warnings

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


def _attempt(
    design: np.ndarray, per_subject: int, subject: np.ndarray, counts: Counts
) -> tuple[str, np.ndarray, np.ndarray]:
    """A flag, estimates and standard errors. `per_subject` counts the subject-level columns."""
    blank = np.full(design.shape[1], np.nan)
    if len(np.unique(subject)) <= per_subject:
        return TOO_FEW, blank, blank
    cell = np.unique(design[:, : len(TERMS)], axis=0, return_inverse=True)[1]
    totals = [np.bincount(cell, n, len(CELLS)) for n in (counts.stays, counts.pairs - counts.stays)]
    if np.min(totals) == 0:
        return SEPARATED, blank, blank
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return COLLINEAR, blank, blank

    # The formula holds our own names only, never a user's.
    columns = {f"x{number}": design[:, number] for number in range(1, design.shape[1])}
    names = list(columns)
    formula = f"stay ~ {' + '.join(names)} + (1 + {' + '.join(names[: len(TERMS) - 1])} | subject)"
    data = columns | {"stay": counts.stays / counts.pairs, "subject": pd.Categorical(subject)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", glmm.DiagnosticWarning)  # the fit itself holds them too
        fit = glmm.fit(data, formula, "binomial", weights=counts.pairs.astype(float))
    if not fit.converged or fit.diagnostics["boundary"] == "upper_limit":
        return NOT_CONVERGED, blank, blank
    if not np.all(fit.se < UNBOUNDED_SE):
        return SEPARATED, blank, blank
    return SINGULAR if fit.singular else "", fit.beta, fit.se


def _table(names: list[str], flag: str, fitted: np.ndarray, fitted_se: np.ndarray) -> pd.DataFrame:
    estimate, se = np.where(flag == "", [fitted, fitted_se], np.nan)
    boundary_estimate, boundary_se = np.where(flag == SINGULAR, [fitted, fitted_se], np.nan)
    return pd.DataFrame(
        {
            "term": names,
            "estimate": estimate,
            "se": se,
            "ci_low": estimate - Z_95 * se,
            "ci_high": estimate + Z_95 * se,
            "z": estimate / se,
            "p": 2 * ndtr(-np.abs(estimate / se)),
            "flag": flag,
            "boundary_estimate": boundary_estimate,
            "boundary_se": boundary_se,
        }
    )


def unfitted(terms: tuple[str, ...], flag: str) -> pd.DataFrame:
    blank = np.full(len(terms), np.nan)
    return _table(list(terms), flag, blank, blank)


def mixed_logistic(
    counts: Counts, coding: np.ndarray, terms: tuple[str, ...], covariates: pd.DataFrame
) -> pd.DataFrame:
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

    filled = Counts(counts.stays[subject, cell], counts.pairs[subject, cell])
    return _table(names, *_attempt(design, between.shape[1], subject, filled))


def aligned(covariates: pd.DataFrame, subjects: list[str]) -> pd.DataFrame:
    """The design columns of covariates.csv, in the order of these subjects."""
    return covariates.set_index("subject").loc[subjects]


def stay_regression(
    trials: pd.DataFrame, reward_kind: str, covariates: pd.DataFrame
) -> pd.DataFrame:
    sequence = Sequence.of(trials, reward_threshold(trials, reward_kind))
    history = sequence.observed(trials)
    counts = sequence.count(history, history.choice)
    return mixed_logistic(counts, CODING, TERMS, aligned(covariates, sequence.subjects))
