"""Simulated two-step data for the tests of the stay analyses and predictive checks."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from twostep.tasks.daw.definition import DAW
from twostep.tasks.daw.models import walks
from twostep.tasks.likelihoods import bind

TYPICAL = {
    **dict(zip(("alpha_1", "alpha_2", "alpha_3"), ndtri([0.6, 0.6, 0.8]), strict=True)),
    **{"beta_mb": 8, "beta_mf": 3, "beta_c": 0.8, "beta_2": 5, "phi": 0.1},
}


def rule_players(subjects, trials, seed=0, mean=(1, 0.5, 0, 0.4), sd=(0.7, 0.4, 0.4, 0.4), shift=0):
    """Subjects who stay by the stay regression's own equation; `shift` adds to their weights."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(mean, sd, (subjects, 4)) + shift
    common, reward = rng.random((2, trials, subjects)) < np.reshape([0.7, 0.5], (2, 1, 1))
    r, t = 2 * reward - 1, 2 * common - 1
    odds = weights[:, 0] + weights[:, 1] * r + weights[:, 2] * t + weights[:, 3] * r * t
    switch = rng.random(odds.shape) > expit(odds)
    choice = 1 + (switch.cumsum(axis=0) - switch + rng.integers(2, size=subjects)) % 2
    return pd.DataFrame(
        {
            "subject": np.repeat([f"s{n:04}" for n in range(subjects)], trials),
            "session": "1",
            "trial": np.tile(np.arange(1, trials + 1), subjects),
            "choice1": choice.T.ravel(),
            "state": np.where(common, choice, 3 - choice).T.ravel(),
            "choice2": rng.integers(1, 3, subjects * trials),
            "reward": reward.T.ravel().astype(float),
        }
    )


def no_covariates(trials):
    return pd.DataFrame({"subject": trials["subject"].unique()})


def named_model(name):
    return DAW.model(name)


def model_players(name, subjects, trials, reward_kind="binary", spread=0.1, **changes):
    """A named model's likelihood on trials that it played itself, and the players' parameters."""
    rng, model = np.random.default_rng(1), named_model(name)
    walk = walks.probabilities if reward_kind == "binary" else walks.magnitudes
    frame = rule_players(subjects, trials)
    schedule = np.concatenate([walk(trials, rng) for _ in range(subjects)])
    frame[[f"schedule{k}" for k in range(1, 5)]] = schedule
    dataset = {"reward_kind": reward_kind, "transition_probability": 0.7, "has_schedule": True}
    centre = [(TYPICAL | changes)[parameter] for parameter in model.names]
    theta = centre * rng.normal(1, spread, (subjects, len(centre)))
    likelihood = bind(model, frame, dataset)
    return likelihood.with_trials(likelihood.simulate_trials(theta, 2)), theta
