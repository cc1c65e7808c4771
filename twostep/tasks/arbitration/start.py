"""The likelihood at the authors' starting values, by which implementations can be compared."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twostep.fitting.likelihood import Likelihood
from twostep.tasks.arbitration.catalogue import define
from twostep.tasks.arbitration.encoding import starting_point


def starting_likelihood(
    executable: Path, trials: pd.DataFrame, dataset: dict[str, Any]
) -> pd.DataFrame:
    """Each subject's negative log-likelihood under the arbitration model, in each mode."""
    table = pd.DataFrame({"subject": trials["subject"].unique()})
    for mode in ("replication", "corrected"):
        model = define("arbitration", mode=mode)
        points = dict.fromkeys(range(len(table)), starting_point(model)[np.newaxis])
        log_lik = Likelihood(executable, model, trials, dataset).log_lik(points)
        table[f"nll_{mode}"] = -np.concatenate(log_lik)
    return table
