"""Binding a model to a data set of its task."""

from typing import Any

import pandas as pd

from twostep.equations.model import Model
from twostep.fitting.likelihood import Encoding, Likelihood
from twostep.tasks.arbitration import encoding as arbitration
from twostep.tasks.daw.models import encoding as daw

# Apart from the tasks' definitions, which Snakemake must be able to read without NumPy.
_ENCODINGS: dict[str, Encoding] = {"two_step": daw, "arbitration": arbitration}


def bind(
    model: Model, trials: pd.DataFrame, dataset: dict[str, Any], settings: Any = None
) -> Likelihood:
    """`dataset` is a dataset.json, and `settings` what its entry sets for the task's constants."""
    encoding = _ENCODINGS[model.task]
    return Likelihood(model, trials, dataset, encoding, encoding.constants(dataset, settings))
