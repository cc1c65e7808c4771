"""What is kept of a half's or a session's fit, to compare it with another's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from twostep.files import PathLike, read_json, read_table
from twostep.fitting.posterior import Posterior, design_matrix
from twostep.tasks.daw.stay.scores import STAY_SCORES


def influence(
    deviations: pd.DataFrame, variance: np.ndarray, covariance: np.ndarray
) -> pd.DataFrame:
    """Each subject's pull on the group means, to first order.

    A subject's posterior deviation over the group variance is the slope of their evidence in the
    group mean. The means' posterior covariance turns that slope into a shift.
    """
    pull = (deviations.to_numpy() / variance) @ covariance
    return pd.DataFrame(pull, deviations.index, deviations.columns)


@dataclass(frozen=True)
class Estimates:
    """Bounded parameters are on the probit scale."""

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
        group = read_table(folder / "group.csv")
        return cls(
            subjects,
            influence(subjects, (draws.sd**2).mean(axis=(0, 1)), np.atleast_2d(covariance)),
            group[group["quantity"] == "group_mean"].set_index("parameter"),
            len(draws.covariates),
            read_json(folder / "diagnostics.json")["grade"],
        )


def read_parts(
    files: Any, labels: list[str], models: list[str]
) -> tuple[dict[str, pd.DataFrame], dict[str, dict[str, Estimates]]]:
    """Stay scores by part, and fits by model and part, from a job's named inputs."""
    scores = {
        label: read_table(path).set_index("subject")[list(STAY_SCORES)]
        for label, path in zip(labels, files.scores, strict=True)
    }
    posteriors = iter(files.posteriors)
    parts = list(zip(labels, files.covariates, strict=True))
    fits = {
        model: {label: Estimates.read(next(posteriors), path) for label, path in parts}
        for model in models
    }
    return scores, fits
