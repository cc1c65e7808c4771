"""Effect recovery: do a model's agents show the effects on optimality that the subjects do?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm import tqdm

from twostep.analysis.classical import mean_test, pearson
from twostep.fitting.likelihood import Likelihood
from twostep.tasks.arbitration import task

EFFECTS = ["uncertainty", "complexity"]
PLAYED = ["choice1", "state", "choice2", "reward"]


def _coefficients(predictors: task.Array, outcome: task.Array) -> task.Array:
    """Of the standardised EFFECTS, which lead; blank where the other predictors determine one."""
    design = predictors - predictors.mean(axis=0)
    spread = design.std(axis=0)
    design /= np.where(spread > 1e-12, spread, np.inf)
    inverse = np.linalg.pinv(design, rcond=1e-9)
    estimable = np.isclose(np.diag(inverse @ design), 1)
    return np.where(estimable, inverse @ (outcome - outcome.mean()), np.nan)[: len(EFFECTS)]


def effect_sizes(trials: pd.DataFrame, played: Mapping[str, ArrayLike]) -> task.Array:
    """One subject's EFFECTS on optimality, a row for each play of shape (plays, trials).

    The regression also holds the previous trial's reward and two choices, and the goal's value.
    """
    main = trials["training"].to_numpy() == 0
    choice1, state, choice2, reward = (np.atleast_2d(played[name])[:, main] for name in PLAYED)
    trials = trials[main]
    given = np.column_stack([trials[EFFECTS], trials[task.VALUES].max(axis=1)])[1:]
    history = np.stack([reward, choice1, choice2], axis=-1)[:, :-1]
    sizes = np.full((len(history), len(EFFECTS)), np.nan)
    for play, outcome in enumerate(task.optimality(trials, state, choice2)[:, 1:]):
        if (known := np.isfinite(outcome)).any():
            predictors = np.column_stack([given, history[play]]).astype(float)
            sizes[play] = _coefficients(predictors[known], outcome[known])
    return sizes


def recover(likelihood: Likelihood, theta: task.Array, seed: int) -> tuple[pd.DataFrame, ...]:
    """Each subject's effects beside their agents' mean, and a summary. An agent plays each draw."""
    seeds = np.random.default_rng(seed).integers(2**31, size=len(likelihood.subjects))
    observed, agents = [], []
    for i in tqdm(range(len(seeds)), desc="effect recovery", unit="subject", disable=None):
        one = likelihood.select([i])
        observed.append(effect_sizes(one.trials, {name: one.trials[name] for name in PLAYED})[0])
        agents.append(effect_sizes(one.trials, one.simulate(theta[:, [i]], int(seeds[i]), PLAYED)))

    subjects, summary = [], []
    for j, effect in enumerate(EFFECTS):
        own = pd.Series(np.array(observed)[:, j])
        plays = pd.DataFrame(np.array(agents)[:, :, j]).where(own.notna(), axis=0)
        model, test = plays.mean(axis=1), mean_test(own)
        pairs = {"subject": likelihood.subjects, "effect": effect, "observed": own, "agents": model}
        subjects.append(pd.DataFrame(pairs))
        summary.append(
            {
                "effect": effect,
                "observed": own.mean(),
                "observed_se": test.se,
                "observed_p": test.p,
                "agents": model.mean(),
                "agents_low": plays.mean().quantile(0.025),
                "agents_high": plays.mean().quantile(0.975),
                "r": pearson(own, model).r,
                "n": own.count(),
            }
        )
    return pd.concat(subjects), pd.DataFrame(summary)
