"""A pull toward the side of the screen that was chosen last."""

from twostep.equations.language import memory, weight
from twostep.tasks.daw.models.parts.task import choice1, left, other

beta_key = weight("repeating the last side", scale=2, sd_scale=1, effects=("key stickiness",))

pressed = memory(2, start=0)  # 1 for the side of the previous first choice, the left one first


def side(a: int) -> int:
    return 1 if a == left else 2


def bonus(a: int) -> float:
    return beta_key * pressed[side(a)]


def remember() -> None:
    pressed[side(choice1)] = 1
    pressed[other(side(choice1))] = 0
