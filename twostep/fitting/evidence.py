"""Each subject's likelihood with their own parameters integrated out, after either method."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

from twostep.equations.lanes import WIDTH
from twostep.fitting.bumps import Draws, learn
from twostep.fitting.compiled.subjects import KINDS, SAMPLE, move_subjects
from twostep.fitting.loo import leave_out
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.team import Plan, new_state

_GROUP_DRAWS, _SAMPLES = 512, 12  # the second is for each subject and draw of the group


def subject_evidence(problem: Problem, posterior: Posterior, seed: int) -> pd.DataFrame:
    """By importance sampling of each subject, under each of many draws of the group.

    `log_evidence` averages it over the group's posterior, and `elpd_loso` over what that posterior
    would be without the subject. The second needs the reciprocal of the evidence, which has no
    bias once the subject's own posterior draw counts among the samples.
    """
    rng, subjects = np.random.default_rng(seed), len(problem.design)
    whole = Draws(posterior.theta, posterior.coefficients, posterior.covariance)
    chosen = posterior.positions(_GROUP_DRAWS)
    plan = Plan(np.array([SAMPLE]), np.full(subjects, _SAMPLES), np.ones((subjects, len(KINDS))))
    with threadpool_limits(1):
        step = max(1, posterior.mean[..., 0].size // 1000)
        bumps, weights = learn(Draws(*(x[:, ::step] for x in whole)), problem.design).bumps, []
        for batch in range(-(-len(chosen[0]) // WIDTH)):
            lanes = tuple(x.take(batch * WIDTH + np.arange(WIDTH), mode="wrap") for x in chosen)
            draws = Draws(*(x[lanes] for x in whole))
            out = np.zeros((subjects, _SAMPLES + 1, WIDTH), np.float32)
            state = new_state(problem, draws, rng)
            move_subjects(problem.likelihood.packed, state, bumps, plan, 1.0, out, 0, subjects)
            out -= np.linalg.slogdet(draws.covariance)[1] / 2
            weights.append(np.nan_to_num(out, nan=-1e30))

    rows = []
    for i, subject in enumerate(problem.likelihood.subjects):
        own = np.concatenate([each[i] for each in weights], axis=1, dtype=float)
        relative = np.exp(own - own.max())
        held_out = leave_out(logsumexp(own, axis=0, keepdims=True) - np.log(_SAMPLES + 1))
        rows.append(
            {
                "subject": subject,
                "log_evidence": logsumexp(own[:-1]) - np.log(own[:-1].size),
                "elpd_loso": held_out["elpd"][0],
                "pareto_k": held_out["pareto_k"][0],
                "ess": relative.sum() ** 2 / (relative**2).sum(),
            }
        )
    return pd.DataFrame(rows)
