"""What a fitter is given: a likelihood, the subjects' covariates and the priors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from twostep.fitting.likelihood import Array, Likelihood
from twostep.fitting.priors import Priors


def design_matrix(covariates: pd.DataFrame, subjects: list[str]) -> Array:
    """A row per subject: 1, then the centred covariates."""
    columns = covariates.set_index("subject").loc[subjects].to_numpy(dtype=float)
    return np.ascontiguousarray(np.column_stack([np.ones(len(subjects)), columns]))


@dataclass(frozen=True)
class Problem:
    likelihood: Likelihood
    design: Array
    covariates: list[str]
    priors: Priors

    @classmethod
    def pose(cls, likelihood: Likelihood, covariates: pd.DataFrame, priors: Priors) -> Self:
        design = design_matrix(covariates, likelihood.subjects)
        return cls(likelihood, design, list(covariates.columns.drop("subject")), priors)

    def without(self, subject: int) -> Self:
        kept = np.delete(np.arange(len(self.design)), subject)
        return replace(self, likelihood=self.likelihood.select(kept), design=self.design[kept])
