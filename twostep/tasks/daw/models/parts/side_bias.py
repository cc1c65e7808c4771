"""A pull toward the left side of the screen."""

from twostep.equations.language import weight
from twostep.tasks.daw.models.parts.task import left

beta_left = weight("bias to the left", scale=2, sd_scale=1, effects=("side bias",))


def bonus(a: int) -> float:
    return beta_left * (a == left)
