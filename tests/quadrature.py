"""A hierarchy of one parameter, whose posterior can be summed on a grid."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from scipy.stats import norm

from tests.fitted import agents, only, posed

POINTS, MEANS, SDS = np.linspace(-5, 9, 701), np.linspace(-3, 5, 101), np.arange(0.02, 4, 0.04)


class Exact(NamedTuple):
    weights: np.ndarray  # of the group's posterior: (SD, mean)
    marginal: np.ndarray  # each subject's likelihood given the group: (subject, SD, mean)
    subjects: np.ndarray  # each subject's posterior: (subject, point)


def eight_subjects(true_sd):
    theta = np.random.default_rng(3).normal(1, true_sd, (8, 1))
    return posed(agents(only("beta_c"), theta, 60))


def log_lik(likelihood, points):
    """(subject, point)"""
    subjects = range(len(likelihood.subjects))
    return np.array([likelihood.by_choice(i, points).sum((0, 1), dtype=float) for i in subjects])


def solve(problem):
    """Under beta_c's weak priors: Normal(0, 3) on the mean, and half-Normal(2) on the SD."""
    chance = np.exp(log_lik(problem.likelihood, POINTS[:, None]))
    spread = norm.pdf(POINTS[:, None, None], MEANS, SDS[:, None]) * (POINTS[1] - POINTS[0])
    marginal = np.tensordot(chance, spread, 1) + 1e-300
    prior = norm.logpdf(MEANS, 0, 3) + norm.logpdf(SDS, 0, 2)[:, None]
    weights = softmax(np.log(marginal).sum(axis=0) + prior)
    subjects = chance * np.tensordot(weights / marginal, spread, ((1, 2), (1, 2)))
    return Exact(weights, marginal, subjects)
