"""The posterior of the models' frequencies in the population, by sequential Monte Carlo.

The usual variational answer is far off where models are hard to tell apart, as nested ones are.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

_PARTICLES = 20_000
_MOVES_PER_MODEL = 4  # at each temperature
_LAST_ROUNDS = 5  # of those moves, whose draws are all kept
_TERMS_PER_LOG = 16  # a product of so few subjects' likelihoods cannot underflow

type LogLik = Callable[[np.ndarray], np.ndarray]


def _log_lik(evidence: np.ndarray) -> LogLik:
    """Of rows of frequencies, relative to that of equal ones."""
    relative = softmax(evidence, axis=1) * evidence.shape[1]
    rows = np.array_split(relative, -(-len(relative) // _TERMS_PER_LOG))
    return lambda shares: np.sum([np.log((each @ shares.T).prod(axis=0)) for each in rows], axis=0)


def _warming(log_liks: np.ndarray, most: float) -> float:
    """The rise in the likelihood's power that leaves half of the particles effective."""

    def excess(rise: float) -> float:
        return len(log_liks) * float(np.sum(softmax(rise * log_liks) ** 2)) - 2

    return most if excess(most) <= 0 else float(brentq(excess, 0, most))


def _move(
    shares: np.ndarray,
    log_liks: np.ndarray,
    log_lik: LogLik,
    power: float,
    rng: np.random.Generator,
) -> None:
    """Metropolis steps, in place.

    Steps from one model to the next suit frequencies near 0. Steps along the gap between two
    other particles follow the ridges that similar models make.
    """
    count, models = shares.shape
    for move in range(_MOVES_PER_MODEL * models):
        if move % (2 * models) < models:
            giver = move % models
            taker = (giver + rng.integers(1, models)) % models
            step = np.zeros_like(shares)
            step[:, taker] = rng.normal(0, 2 * shares[:, [giver, taker]].std(axis=0).min(), count)
            step[:, giver] = -step[:, taker]
        else:
            first, second = shares[rng.integers(count, size=(2, count))]
            step = (first - second) * rng.uniform(0, 2 / np.sqrt(models), (count, 1))
        inside = np.flatnonzero((shares + step > 0).all(axis=1))
        proposed = log_lik(shares[inside] + step[inside])
        taken = power * (log_liks[inside] - proposed) < rng.exponential(size=len(inside))
        shares[inside[taken]] += step[inside[taken]]
        log_liks[inside[taken]] = proposed[taken]


def sample_frequencies(evidence: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """From log evidence (subject, model) and a flat prior: draws (draw, model), and the log Bayes
    factor against equal frequencies."""
    rng, log_lik = np.random.default_rng(seed), _log_lik(evidence)
    shares = rng.dirichlet(np.ones(evidence.shape[1]), _PARTICLES)
    log_liks, remaining, log_factor = log_lik(shares), 1.0, 0.0
    while remaining > 0:
        rise = _warming(log_liks, remaining)
        remaining -= rise
        log_factor += logsumexp(rise * log_liks) - np.log(_PARTICLES)
        kept = rng.choice(_PARTICLES, _PARTICLES, p=softmax(rise * log_liks))
        shares, log_liks = shares[kept], log_liks[kept]
        _move(shares, log_liks, log_lik, 1 - remaining, rng)
    draws = []
    for _ in range(_LAST_ROUNDS):
        _move(shares, log_liks, log_lik, 1, rng)
        draws.append(shares.copy())
    return np.concatenate(draws), float(log_factor)
