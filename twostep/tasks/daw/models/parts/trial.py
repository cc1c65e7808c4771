"""A bonus for states whose options have not been chosen for many trials."""

from twostep.equations.language import memory, weight
from twostep.tasks.daw.models.parts.task import P, choice2, state

phi = weight("weight of the trial bonus", scale=0.1, sd_scale=0.1, effects=("trial bonus",))

waited = memory(2, 2, start=0)  # trials since each option was chosen


def trial_bonus(a: int) -> float:
    return sum(P(s, a) * sum(waited[s]) for s in (1, 2))


def bonus(a: int) -> float:
    return phi * trial_bonus(a)


def remember() -> None:
    for s in (1, 2):
        for c in (1, 2):
            waited[s, c] += 1
    waited[state, choice2] = 0
