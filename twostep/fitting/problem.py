"""What a fitter is given: a likelihood, the subjects' covariates and the priors."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from twostep.files import read_table
from twostep.fitting.likelihood import Array, Likelihood, load
from twostep.fitting.posterior import design_matrix
from twostep.fitting.priors import Priors


@dataclass(frozen=True)
class Problem:
    likelihood: Likelihood
    design: Array  # a row per subject: 1, then the covariates
    covariates: list[str]
    priors: Priors

    @classmethod
    def pose(cls, likelihood: Likelihood, covariates: pd.DataFrame, priors: str) -> Self:
        return cls(
            likelihood,
            design_matrix(covariates, likelihood.subjects),
            list(covariates.columns.drop("subject")),
            Priors.preset(priors, likelihood.model),
        )

    @classmethod
    def of_job(cls, files: Any, params: Any) -> Self:
        """From a job's named inputs, and its parameters `model`, `constants` and `priors`."""
        likelihood = load(files, params.model, params.constants)
        return cls.pose(likelihood, read_table(files.covariates), params.priors)
