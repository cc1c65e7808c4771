"""Small fitting problems, for the tests of models and fitters."""

import numpy as np
import pandas as pd

from twostep.fitting.posterior import from_natural
from twostep.fitting.priors import priors_of
from twostep.fitting.problem import Problem
from twostep.study.load import load_study
from twostep.tasks.likelihoods import bind

BINARY = {"transition_probability": 0.7, "reward_kind": "binary", "simulated": True}
RATES = {"alpha_1": 0.5, "alpha_2": 0.5, "alpha_3": 0.8}
WEIGHTS = {"beta_mb": 4, "beta_mf": 3, "beta_c": 1, "beta_2": 6}


def defined(**parts):
    """A model, the way a user defines one."""
    study = {
        "study": "test",
        "models": ["own"],
        "define_models": {"own": parts},
        "datasets": {"twin": {"format": "simulated", "twin": "data2"}},
    }
    return load_study(study).models["own"]


def only(*free, **parts):
    """M3, or a variant of it, with all parameters fixed but these."""
    return defined(fixed={k: v for k, v in (RATES | WEIGHTS).items() if k not in free}, **parts)


def random_trials(counts, seed=0, magnitudes=False):
    rng, size = np.random.default_rng(seed), sum(counts)
    return pd.DataFrame(
        {
            "subject": np.repeat([f"s{i:03}" for i in range(len(counts))], counts),
            "session": "1",
            "trial": np.concatenate([np.arange(1, count + 1) for count in counts]),
            **{name: rng.integers(1, 3, size) for name in ("choice1", "state", "choice2")},
            "reward": rng.random(size) if magnitudes else rng.integers(0, 2, size) * 1.0,
        }
    )


def point(model, values):
    return from_natural(np.array([[values[name] for name in model.names]]), model)


def agents(model, theta, trials, seed=0):
    """The likelihood of trials that agents with these parameters have played."""
    task = bind(model, random_trials([trials] * len(theta)), BINARY)
    return task.with_trials(task.simulate_trials(np.asarray(theta, dtype=float), seed))


def posed(likelihood, priors="weak", correlated=True, **covariates):
    table = pd.DataFrame({"subject": likelihood.subjects, **covariates})
    return Problem.pose(likelihood, table, priors_of(likelihood.model, priors, correlated))
