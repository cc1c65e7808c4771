"""How well a fitted model predicts each trial that is left out (Vehtari, Gelman & Gabry 2017).

ArviZ smooths one trial at a time, which would take longer than the fit. A test holds this to it.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.fitting.likelihood import Array, Likelihood
from twostep.fitting.posterior import Posterior


def _pareto_fit(excess: NDArray[Any]) -> tuple[Array, Array]:
    """The shape and scale of each row of ascending excesses (Zhang & Stephens 2009)."""
    n = excess.shape[1]
    m, quartile = 30 + int(n**0.5), excess[:, [int(n / 4 + 0.5) - 1]]
    b = 1 / excess[:, -1:] + (1 - np.sqrt(m / (np.arange(m) + 0.5))) / (3 * quartile)
    terms = b.astype("f")[:, :, None] * -excess.astype("f")[:, None]
    terms += 1
    k = np.log(terms, out=terms) @ np.full(n, 1 / n, "f")
    fit = np.nan_to_num(n * (np.log(-b / k) - k - 1), nan=-np.inf, posinf=-np.inf)
    weights = np.exp(fit - fit.max(axis=1, keepdims=True))
    best = (weights * b).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    shape = np.log1p(-best * excess).mean(axis=1, keepdims=True)
    return (n * shape + 5) / (n + 10), -shape / best


def leave_out(log_lik: NDArray[Any]) -> dict[str, Array]:
    """Pareto-smoothed scores of each row, from its log-likelihood in each draw."""
    draws, lowest = log_lik.shape[1], log_lik.min(axis=1)
    n, log_ratio = int(min(draws / 5, 3 * draws**0.5)), lowest[:, None] - log_lik
    ratio = np.exp(log_ratio)
    total = ratio.sum(axis=1, dtype=float)
    tail = np.sort(np.partition(log_ratio, -n - 1)[:, -n - 1 :]).astype(float)
    largest, cutoff = np.exp(tail[:, 1:]), np.exp(tail[:, :1])
    with np.errstate(all="ignore"):
        excess = -largest * np.expm1(tail[:, :1] - tail[:, 1:])
        k, scale = _pareto_fit(excess)
        smoothed = cutoff + scale / k * np.expm1(-k * np.log1p(-(np.arange(n) + 0.5) / n))
    # A tail of ties has no shape, and needs no smoothing.
    has_shape = np.isfinite(smoothed).all(axis=1) & (excess[:, int(n / 4 + 0.5) - 1] > excess[:, 0])
    smoothed = np.where(has_shape[:, None], np.minimum(smoothed, 1), largest)
    # An unsmoothed ratio times its likelihood is the same in every draw.
    weighted = draws - n + (smoothed / np.maximum(largest, 1e-300)).sum(axis=1)
    highest = log_lik.max(axis=1)
    return {
        "elpd": lowest + np.log(weighted / (total + (smoothed - largest).sum(axis=1))),
        "lppd": highest + np.log(np.exp(log_lik - highest[:, None]).mean(axis=1, dtype=float)),
        "variance": log_lik.var(axis=1, ddof=1).astype(float),
        "pareto_k": np.where(has_shape, k[:, 0], 0),
        "half_gap": 1 - 2 * ratio[:, : draws // 2].sum(axis=1, dtype=float) / total,
    }


def _later_stage(log_lik: NDArray[Any]) -> float:
    """One stage's choices left out alone, by truncated importance sampling (Ionides 2008)."""
    lowest = log_lik.min(axis=1, keepdims=True)
    ratio = np.exp(np.maximum(lowest - log_lik, -80))
    weights = np.minimum(ratio, ratio.mean(axis=1, keepdims=True) * ratio.shape[1] ** 0.5)
    return float(
        np.sum(lowest[:, 0] + np.log((weights / ratio).sum(1) / weights.sum(1)), dtype=float)
    )


def trial_loo(likelihood: Likelihood, posterior: Posterior, draws: int) -> pd.DataFrame:
    """PSIS-LOO and WAIC with the trial as the unit, summed within each subject.

    The draws' halves come from different chains, so a subject's `half_gap` is as large as the Monte
    Carlo error of their `elpd`. The first stage's share of `elpd` is what the later ones leave.
    """
    chosen, kernel, rows = posterior.positions(draws), likelihood.kernel, []
    options = likelihood.replay(posterior.theta[0, :1], kernel.by_stage("options"))
    guessing = -np.log(np.maximum(np.prod(list(options.values()), axis=0)[0], 1))
    for i, subject in enumerate(likelihood.subjects):
        by_choice = likelihood.by_choice(i, posterior.theta[:, :, i][chosen])
        trials, end = leave_out(by_choice.sum(axis=1)), likelihood.first[i] + likelihood.counts[i]
        elpd, chance = trials["elpd"], guessing[end - len(by_choice) : end]
        shaky, penalty = trials["pareto_k"] > 0.7, trials["lppd"] - elpd
        later = [_later_stage(by_choice[:, n]) for n in range(1, kernel.stages)]
        rows.append(
            {
                "subject": subject,
                "trials": len(elpd),
                "elpd": elpd.sum(),
                **dict(
                    zip(kernel.by_stage("elpd"), [elpd.sum() - sum(later), *later], strict=True)
                ),
                "elpd_chance": chance.sum(),
                "se_over_chance": (elpd - chance).std() * len(elpd) ** 0.5,
                "elpd_waic": (trials["lppd"] - trials["variance"]).sum(),
                "p_loo": penalty.sum(),
                "k_above_07": shaky.sum(),
                "p_loo_above_07": penalty[shaky].sum(),
                "half_gap": trials["half_gap"].sum(),
            }
        )
    return pd.DataFrame(rows)
