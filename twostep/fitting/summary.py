"""The tables of a fit, whichever method made it."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from twostep.equations.model import Model
from twostep.fitting.posterior import Array, Posterior, to_natural

INTERVAL = 0.95
_DESCRIPTION = ["mean", "sd", "hdi_low", "hdi_high"]


def describe(draws: Array) -> pd.DataFrame:
    """A row per quantity, from draws of shape (chain, draw, quantity)."""
    low, high = array_stats.hdi(draws, prob=INTERVAL, axis=(0, 1)).T
    columns = (draws.mean(axis=(0, 1)), draws.std(axis=(0, 1), ddof=1), low, high)
    return pd.DataFrame(dict(zip(_DESCRIPTION, columns, strict=True)))


def convergence(draws: Array) -> pd.DataFrame:
    axes = {"chain_axis": 0, "draw_axis": 1}
    return pd.DataFrame(
        {
            "mcse": array_stats.mcse(draws, **axes),
            "ess": array_stats.ess(draws, **axes),
            "rhat": array_stats.rhat(draws, **axes),
        }
    )


def group_table(posterior: Posterior) -> pd.DataFrame:
    """The group means, then each covariate's effects, then the group SDs."""
    quantities = ["group_mean", *posterior.covariates, "group_sd"]
    draws = np.dstack([posterior.coefficients.reshape(*posterior.sd.shape[:2], -1), posterior.sd])
    labels = pd.DataFrame(
        [(parameter, quantity) for quantity in quantities for parameter in posterior.parameters],
        columns=["parameter", "quantity"],
    )
    return pd.concat([labels, describe(draws), convergence(draws)], axis=1)


def correlation_table(posterior: Posterior) -> pd.DataFrame:
    """Each pair of parameters once. It has no rows where they are taken to be independent."""
    if posterior.correlation is None:
        return pd.DataFrame(columns=["x", "y", *_DESCRIPTION, "mcse", "ess", "rhat"])
    draws = posterior.correlation[:, :, *np.triu_indices(len(posterior.parameters), 1)]
    labels = pd.DataFrame(combinations(posterior.parameters, 2), columns=["x", "y"])
    return pd.concat([labels, describe(draws), convergence(draws)], axis=1)


def subject_means(posterior: Posterior, model: Model) -> Array:
    """Posterior means on each parameter's own scale, a row per subject."""
    subjects = range(len(posterior.subjects))
    return np.array([to_natural(posterior.theta[:, :, i], model).mean((0, 1)) for i in subjects])


def contrast_table(
    posterior: Posterior, design: Array, covariates: list[dict[str, Any]]
) -> pd.DataFrame:
    """Each level's mean with the other covariates at theirs, and each pair's difference."""
    tables = []

    def add(draws: Array, **labels: str) -> None:
        tables.append(describe(draws).assign(parameter=posterior.parameters, **labels))

    for covariate in (each for each in covariates if each["kind"] == "categorical"):
        columns = [posterior.covariates.index(column) for column in covariate["columns"]]
        effects = posterior.effect[:, :, columns]
        # An indicator is centred, so its smallest value is that of the reference level.
        reference = posterior.mean + design[:, 1:][:, columns].min(axis=0) @ effects
        others = (reference + effect for effect in np.moveaxis(effects, 2, 0))
        means = dict(zip(covariate["levels"], (reference, *others), strict=True))
        for level, draws in means.items():
            add(draws, covariate=covariate["name"], level=level, versus="")
        for versus, level in combinations(means, 2):
            add(
                means[level] - means[versus],
                covariate=covariate["name"],
                level=level,
                versus=versus,
            )
    columns_in_order = ["parameter", "covariate", "level", "versus", *_DESCRIPTION]
    return pd.concat(tables)[columns_in_order] if tables else pd.DataFrame(columns=columns_in_order)
