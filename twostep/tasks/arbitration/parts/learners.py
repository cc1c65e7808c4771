"""The model-based and the model-free learner, and the choice that weighs their values."""

from math import exp

from twostep.equations.language import constant, memory, rate, record, shared
from twostep.tasks.arbitration.parts.task import (
    R,
    complexity,
    ends_training,
    goal,
    state,
    training,
    values_changed,
)

# A Normal(0, 1) mean on the probit scale is uniform between the authors' bounds.
tau = rate("inverse temperature", low=0.1, high=0.4, scale=1, sd_scale=1)
lambda_ = rate("learning rate of both learners", low=0.05, high=0.15, scale=1, sd_scale=1)
training_rate_mb = constant()
training_rate_mf = constant()

starting_weight = 0.7
T = memory(3, 4, 11, start=1 / 11)  # the chance that an action in a state leads to each state
MB = memory(3, 4, start=0)
MF = memory(3, 3, 4, start=0)  # a table for each goal
W = memory(start=starting_weight)  # the model-based weight

table = 1 if training else goal
sharpness = 2 / complexity * tau
mb_rate = training_rate_mb if training else lambda_
mf_rate = training_rate_mf * ends_training if training else lambda_


def Q(s: int, a: int) -> float:
    return W * MB[s, a] + (1 - W) * MF[table, s, a]


def U1(a: int) -> float:
    return sharpness * Q(1, a)


def U2(a: int) -> float:
    return sharpness * Q(state, a)


def back_up(s: int, a: int, arrived: int, r: float) -> None:
    """The reward r stands in for the token of the state that was reached."""
    MB[s, a] = sum(
        T[s, a, j] * ((r if j == arrived else R(j)) + (max(MB[j]) if j <= 3 else 0))
        for j in range(1, 12)
    )


def look_ahead() -> None:
    if values_changed:
        for s in (2, 3, 1):
            for a in (1, 2, 3, 4):
                back_up(s, a, 0, 0)


def expected(s: int) -> float:
    """The model-free learner expects its own softmax to choose among the actions on offer."""
    total = 0.0
    weighted = 0.0
    for a in (1, 2, 3, 4):
        if a <= 2 * complexity:
            odds = exp(tau * MF[table, s, a])
            total += odds
            weighted += odds * MF[table, s, a]
    return weighted / total


@shared
def arbitrate(stage: int, spe: float, rpe: float) -> None:
    """Without an arbitrator the weight stays as it starts."""


def learn(stage: int, s: int, a: int, arrived: int, r: float) -> None:
    spe = 1 - T[s, a, arrived]
    for j in range(1, 12):
        T[s, a, j] += mb_rate * ((j == arrived) - T[s, a, j])
    back_up(s, a, arrived, r)
    rpe = r + (expected(arrived) if stage == 1 else 0) - MF[table, s, a]
    MF[table, s, a] += mf_rate * rpe
    record(f"spe_stage{stage}", spe)
    record(f"rpe_stage{stage}", rpe)
    if not training:
        arbitrate(stage, spe, rpe)


def share_training() -> None:
    """Training is done in the first goal's table, and then serves all three."""
    if ends_training:
        for s in (1, 2, 3):
            for a in (1, 2, 3, 4):
                MF[2, s, a] = MF[1, s, a]
                MF[3, s, a] = MF[1, s, a]


def show_choice(stage: int, s: int, a: int) -> None:
    record(f"weight_mb_stage{stage}", W)
    record(f"q_mb_stage{stage}", MB[s, a])
    record(f"q_mf_stage{stage}", MF[table, s, a])
    record(f"q_stage{stage}", Q(s, a))
