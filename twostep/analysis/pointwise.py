"""A stored fit's log-likelihood on each trial, in the form that ArviZ takes."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray
from numpy.typing import NDArray
from xarray.core import indexing

if TYPE_CHECKING:
    from twostep.fitting.likelihood import Likelihood


class _Pointwise(xarray.backends.BackendArray):
    """Computed when it is first read, since it is far larger than the draws."""

    def __init__(self, bound: Callable[[], "Likelihood"], theta: NDArray[Any], trials: int) -> None:
        self.bound, self.theta = bound, theta
        self.shape, self.dtype = (*theta.shape[:2], trials), np.dtype(float)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        likelihood, points = self.bound(), self.theta.reshape(-1, *self.theta.shape[2:])
        each = (likelihood.by_choice(i, points[:, i]).sum(axis=1) for i in range(points.shape[1]))
        values = np.concatenate(list(each), dtype=float)
        # ArviZ refuses a trial that is the same in every draw, as the first is in most models.
        values += np.linspace(-1e-9, 1e-9, len(points))
        return values.T.reshape(self.shape)

    def __getitem__(self, key: Any) -> Any:
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, self.values.__getitem__)


def log_likelihood(
    bound: Callable[[], "Likelihood"], theta: xarray.DataArray, trials: pd.DataFrame
) -> xarray.Dataset:
    """An observation is a scored trial, with all of its choices."""
    scored = trials[trials["scored"] == 1] if "scored" in trials else trials
    lazy = indexing.LazilyIndexedArray(_Pointwise(bound, theta.to_numpy(), len(scored)))
    labels = {name: ("observation", scored[name].to_numpy()) for name in ("subject", "trial")}
    index = {"chain": theta["chain"], "draw": theta["draw"], "observation": np.arange(len(scored))}
    return xarray.Dataset({"choices": xarray.Variable(list(index), lazy)}, index | labels)
