"""A bonus for states whose options have been passed over for others. With it, M3 is M5."""

from twostep.equations.language import memory, weight
from twostep.tasks.daw.models.parts.task import P, choice2, state

phi = weight("weight of the bandit bonus", scale=0.5, sd_scale=0.5, effects=("bandit bonus",))

b = memory(2, 2, start=0)  # how many distinct other options were chosen since each one was

b_chosen = b[state, choice2]  # on each trial, before any update


def bandit_bonus(a: int) -> float:
    return sum(P(s, a) * sum(b[s]) for s in (1, 2))


def bonus(a: int) -> float:  # added to U1
    return phi * bandit_bonus(a)


def remember() -> None:  # after each trial
    # An option with a higher count than the chosen one has counted the chosen one already.
    for s in (1, 2):
        for c in (1, 2):
            if b[s, c] <= b_chosen:
                b[s, c] += 1
    b[state, choice2] = 0
