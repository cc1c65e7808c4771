"""Drifting reward schedules, each of shape (trials, 4) and on the 0-1 scale."""

import numpy as np
from numpy.typing import NDArray

# The paper's drifting magnitudes, which are also what its Kalman learner assumes.
DECAY, CENTRE, STEP_SD, PAYOUT_SD = 0.9836, 0.45, 0.025, 0.04
LOWEST_PROBABILITY, HIGHEST_PROBABILITY = 0.25, 0.75


def magnitudes(trials: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """What each option would pay: a mean that reverts to the centre, plus noise."""
    means = rng.normal(0, STEP_SD, (trials, 4))
    means[0] /= np.sqrt(1 - DECAY**2)
    for trial in range(1, trials):
        means[trial] += DECAY * means[trial - 1]
    return np.clip(CENTRE + means + rng.normal(0, PAYOUT_SD, (trials, 4)), 0, 1)


def probabilities(trials: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Each option's chance of a reward: a random walk between reflecting bounds."""
    width = HIGHEST_PROBABILITY - LOWEST_PROBABILITY
    unbounded = rng.uniform(0, width, 4) + rng.normal(0, STEP_SD, (trials, 4)).cumsum(axis=0)
    return np.asarray(HIGHEST_PROBABILITY - np.abs(unbounded % (2 * width) - width))
