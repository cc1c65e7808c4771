"""A stored fit's log-likelihood on each trial, in the form that ArviZ takes."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray
from numpy.typing import NDArray
from xarray.core import indexing

from twostep.equations.model import Model


class Fitted(NamedTuple):
    model: Model
    trials: pd.DataFrame
    dataset: dict[str, Any]
    constants: dict[str, float]  # those that the fit used, whatever the defaults have since become


class _Pointwise(xarray.backends.BackendArray):
    """Computed when it is first read, since it is far larger than the draws."""

    def __init__(self, fitted: Fitted, theta: NDArray[Any], trials: int) -> None:
        self.fitted, self.theta = fitted, theta
        self.shape, self.dtype = (*theta.shape[:2], trials), np.dtype(float)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        from twostep.tasks.likelihoods import bind  # it loads the compiler

        model, trials, dataset, constants = self.fitted
        likelihood = bind(model, trials, dataset)
        likelihood = replace(likelihood, constants={**likelihood.constants, **constants})
        points = self.theta.reshape(-1, *self.theta.shape[2:])
        each = (likelihood.by_choice(i, points[:, i]).sum(axis=1) for i in range(points.shape[1]))
        values = np.concatenate(list(each), dtype=float)
        # ArviZ refuses a trial that is the same in every draw, as the first is in most models.
        values += np.linspace(-1e-9, 1e-9, len(points))
        return values.T.reshape(self.shape)

    def __getitem__(self, key: Any) -> Any:
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, self.values.__getitem__)


def log_likelihood(fitted: Fitted, theta: xarray.DataArray) -> xarray.Dataset:
    """An observation is a scored trial, with all of its choices."""
    trials = fitted.trials
    scored = trials[trials["scored"] == 1] if "scored" in trials else trials
    lazy = indexing.LazilyIndexedArray(_Pointwise(fitted, theta.to_numpy(), len(scored)))
    labels = {name: ("observation", scored[name].to_numpy()) for name in ("subject", "trial")}
    index = {"chain": theta["chain"], "draw": theta["draw"], "observation": np.arange(len(scored))}
    return xarray.Dataset({"choices": xarray.Variable(list(index), lazy)}, index | labels)
