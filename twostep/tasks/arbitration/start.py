"""The likelihood at the authors' starting values, by which implementations can be compared."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from twostep.fitting.likelihood import Likelihood
from twostep.tasks.arbitration.encoding import starting_point


def starting_likelihood(by_mode: Mapping[str, Likelihood]) -> pd.DataFrame:
    """Each subject's negative log-likelihood in each mode."""
    columns = {}
    for mode, likelihood in by_mode.items():
        theta = np.tile(starting_point(likelihood.model), (len(likelihood.subjects), 1))
        totals = likelihood.trialwise(theta).groupby("subject", sort=False)
        columns[f"nll_{mode}"] = -totals[likelihood.kernel.by_stage("log_lik")].sum().sum(axis=1)
    return pd.DataFrame(columns).reset_index().assign(simulated=likelihood.dataset["simulated"])
