"""The Kalman learner, whose learning rate follows from how uncertain each option is."""

from twostep.equations.language import constant, memory
from twostep.tasks.daw.models.parts.hybrid import Q, d2
from twostep.tasks.daw.models.parts.task import choice2, state

observation_sd = constant()
starting_sd = constant()
diffusion_sd = constant()
decay = constant()
centre = constant()

V = memory(2, 2, start=starting_sd**2)  # the variance of each option's value

gain = V[state, choice2] / (V[state, choice2] + observation_sd**2)


def learn_second_stage() -> None:
    Q[state, choice2] += gain * d2
    V[state, choice2] *= 1 - gain
    for s in (1, 2):
        for c in (1, 2):
            Q[s, c] = decay * Q[s, c] + (1 - decay) * centre
            V[s, c] = decay**2 * V[s, c] + diffusion_sd**2
