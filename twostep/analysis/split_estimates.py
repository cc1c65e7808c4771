"""What is kept of a half's or a session's fit, to compare it with another's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from twostep.files import PathLike, read_json, read_table
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import design_matrix
from twostep.layout import FitFile


def influence(
    deviations: pd.DataFrame, variance: np.ndarray, covariance: np.ndarray
) -> pd.DataFrame:
    """Each subject's pull on the group means, to first order.

    A subject's posterior deviation over the group covariance is the slope of their evidence in the
    group mean. The means' posterior covariance turns that slope into a shift.
    """
    pull = np.linalg.solve(variance, deviations.to_numpy().T).T @ covariance
    return pd.DataFrame(pull, deviations.index, deviations.columns)


@dataclass(frozen=True)
class Estimates:
    """Parameters are on the scale on which they are Normal."""

    subjects: pd.DataFrame  # posterior means by subject, less what the covariates explain
    influence: pd.DataFrame  # how far each subject moves each group mean
    group: pd.DataFrame  # the group mean's `mean`, `sd` and `mcse`, by parameter
    covariates: int
    grade: str

    @classmethod
    def read(cls, posterior: PathLike, covariates: PathLike) -> Self:
        """From a fit's posterior.nc and the files beside it."""
        draws, folder = Posterior.read(posterior), Path(posterior).parent
        means = draws.theta.mean(axis=(0, 1), dtype=float)
        # Two fits shrink toward the same covariates, which alone would make them correlate.
        design = design_matrix(read_table(covariates), draws.subjects)
        residuals = means - design @ np.linalg.lstsq(design, means)[0]
        subjects = pd.DataFrame(residuals, draws.subjects, draws.parameters)
        covariance = np.cov(draws.mean.reshape(-1, len(draws.parameters)), rowvar=False)
        group = read_table(folder / FitFile.group)
        return cls(
            subjects,
            influence(subjects, draws.covariance.mean(axis=(0, 1)), np.atleast_2d(covariance)),
            group[group["quantity"] == "group_mean"].set_index("parameter"),
            len(draws.covariates),
            read_json(folder / FitFile.diagnostics)["grade"],
        )


def read_scores(
    labels: Sequence[str], files: Sequence[PathLike], measures: Iterable[str]
) -> dict[str, pd.DataFrame]:
    """Each split's measures of behaviour, by subject."""
    tables = (read_table(file).set_index("subject")[list(measures)] for file in files)
    return dict(zip(labels, tables, strict=True))


def read_estimates(
    labels: Sequence[str],
    posteriors: Sequence[PathLike],
    covariates: Sequence[PathLike],
    model: int,
) -> dict[str, Estimates]:
    """One model's fit to each split. `posteriors` go model by model, each with every split."""
    own = posteriors[model * len(labels) : (model + 1) * len(labels)]
    return dict(zip(labels, map(Estimates.read, own, covariates), strict=True))
