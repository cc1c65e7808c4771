"""M3. On a trial, choices are softmaxes of U1 and U2, and then the three learn steps follow."""

from twostep.equations.language import memory, rate, weight
from twostep.tasks.daw.models.parts.task import P, bonus, choice1, choice2, other, reward, state

alpha_1 = rate("first-stage learning rate")
alpha_2 = rate("second-stage learning rate")
alpha_3 = rate("retention of unchosen values")
beta_mb = weight("model-based weight", scale=15, sd_scale=10, effects=("planning",))
beta_mf = weight("model-free weight", scale=5, sd_scale=5, effects=("habit",))
beta_c = weight("perseveration", scale=3, sd_scale=2, effects=("perseveration",))
beta_2 = weight("second-stage inverse temperature", scale=15, sd_scale=6, effects=("second stage",))

start_value = 0.5
MF = memory(2, start=start_value)  # of each first choice; options and states count from 1
Q = memory(2, 2, start=start_value)  # of each state's two options
rep = memory(2, start=0)  # 1 for the previous first choice

d1 = Q[state, choice2] - MF[choice1]  # both errors are taken on each trial, before any update
d2 = reward - Q[state, choice2]
e = alpha_2  # how much of d2 reaches the first stage

def MB(a: int) -> float:  # P(s, a) is the chance that first choice a leads to state s
    return sum(P(s, a) * max(Q[s]) for s in (1, 2))

def U1(a: int) -> float:  # the bonus is 0 in M3, and bandit.py has that of M5
    return beta_mb * MB(a) + beta_mf * MF[a] + beta_c * rep[a] + bonus(a)

def U2(c: int) -> float:
    return beta_2 * Q[state, c]

def faded(value: float) -> float:
    return alpha_3 * value + (1 - alpha_3) * start_value

def learn_first_stage() -> None:
    MF[choice1] += alpha_1 * d1 + e * d2
    MF[other(choice1)] = faded(MF[other(choice1)])

def learn_second_stage() -> None:
    Q[state, choice2] += alpha_2 * d2
    Q[state, other(choice2)] = faded(Q[state, other(choice2)])
    for c in (1, 2):
        Q[other(state), c] = faded(Q[other(state), c])

def learn_repetition() -> None:
    rep[choice1] = 1
    rep[other(choice1)] = 0
