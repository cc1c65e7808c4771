"""Priors on the group level of the hierarchy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twostep.equations.model import Model, Parameter


class Priors(NamedTuple):
    """An entry per free parameter. Group means are Normal around `mean`, and effects around 0.

    An SD is half-Normal with `sd_precision` (flat where that is 0), cut off at `sd_limit`.
    Correlations are LKJ(2), or all 0.
    """

    mean: NDArray[np.float64]
    mean_scale: NDArray[np.float64]
    effect_scale: NDArray[np.float64]
    sd_precision: NDArray[np.float64]
    sd_limit: NDArray[np.float64]
    correlated: bool


def priors_of(model: Model, preset: str, correlated: bool) -> Priors:
    def entry(parameter: Parameter) -> tuple[float, ...]:
        if preset == "paper" and not parameter.own_prior:
            limit = 10 if parameter.scale else 20
            return 0, 10, limit / 2, 0, limit
        scale = parameter.sd_scale
        return parameter.mean, parameter.mean_scale, scale / 2, scale**-2, np.inf

    mean, *rest = np.array([entry(parameter) for parameter in model.free], dtype=float).T.copy()
    return Priors(mean, rest[0], rest[1], rest[2], rest[3], correlated and len(mean) > 1)
