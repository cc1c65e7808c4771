"""A pull toward the state that was visited last, which is a control and no form of exploration."""

from twostep.equations.language import memory, weight
from twostep.tasks.daw.models.parts.task import P, other, state

beta_state = weight(
    "weight of the last-state bias", scale=1.5, sd_scale=1.5, effects=("last-state bias",)
)

visited = memory(2, start=0)  # 1 for the previous trial's state


def last_state_bonus(a: int) -> float:
    return sum(P(s, a) * visited[s] for s in (1, 2))


def bonus(a: int) -> float:
    return beta_state * last_state_bonus(a)


def remember() -> None:
    visited[state] = 1
    visited[other(state)] = 0
