"""A bonus for states whose most uncertain option is uncertain."""

from math import sqrt

from twostep.equations.language import weight
from twostep.tasks.daw.models.parts.kalman import V
from twostep.tasks.daw.models.parts.task import P

phi = weight("weight of the sigma bonus", scale=20, sd_scale=20, effects=("sigma bonus",))


def sigma_bonus(a: int) -> float:
    return sum(P(s, a) * sqrt(max(V[s])) for s in (1, 2))


def bonus(a: int) -> float:
    return phi * sigma_bonus(a)
