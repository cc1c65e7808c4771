"""The model-based weight moves toward whichever learner has lately been the more reliable."""

from math import exp, log

from twostep.equations.language import memory, rate, record
from twostep.tasks.arbitration.parts.learners import W

omega = rate(
    "threshold of a zero state prediction error",
    low=0.3,
    high=0.75,
    scale=1,
    sd_scale=1,
    smooth=False,
)
eta = rate("learning rate of the absolute reward error", low=0.05, high=0.5, scale=1, sd_scale=1)
a_beta = rate("amplitude of the rate from MB to MF", low=1, high=10, scale=1, sd_scale=1)
a_alpha = rate("amplitude of the rate from MF to MB", low=1, high=10, scale=1, sd_scale=1)
c_alpha = rate(
    "effect of complexity on the rate from MF to MB", low=1, high=12, scale=1, sd_scale=1
)
c_beta = rate("effect of complexity on the rate from MB to MF", low=1, high=12, scale=1, sd_scale=1)

was_zero = memory(10, start=0)  # for each of the last ten state prediction errors
steps = memory(start=0)
oldest = memory(start=1)  # the place in was_zero that is filled next
Omega = memory(3, start=0)  # the running mean of the absolute reward prediction error

tracker = 1  # the place in Omega
B_alpha = log(a_alpha / 0.02 - 1)
B_beta = log(a_beta / 0.12 - 1)
# Complexity may change these four factors: see MODULATION in the catalogue.
amplitude_alpha = 1
amplitude_beta = 1
steepness_alpha = 1
steepness_beta = 1


def note_error(stage: int, spe: float) -> None:
    was_zero[oldest] = spe <= omega


def arbitrate(stage: int, spe: float, rpe: float) -> None:
    global W, oldest, steps
    note_error(stage, spe)
    oldest = oldest % 10 + 1
    steps += 1
    N = min(steps, 10)
    zeros = sum(was_zero)
    f_zero = 1 / (N + 2 - zeros)
    f_others = 1 / (2 + zeros) + 1 / (N + 2)
    chi_mb = (0.7 * f_zero - 0.2 * f_others) / (f_zero + f_others)

    Omega[tracker] += eta * (abs(rpe) - Omega[tracker])
    chi_mf = 0.7 * (1 - Omega[tracker] / 10)

    alpha = amplitude_alpha * a_alpha / (1 + exp(steepness_alpha * B_alpha * chi_mf))
    beta = amplitude_beta * a_beta / (1 + exp(steepness_beta * B_beta * chi_mb))
    limit = alpha / (alpha + beta)
    W = limit + (W - limit) * exp(-0.1 * (alpha + beta))
    record(f"reliability_mb_stage{stage}", chi_mb)
    record(f"reliability_mf_stage{stage}", chi_mf)
