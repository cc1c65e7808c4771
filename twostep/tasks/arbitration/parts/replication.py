"""Two quirks of the authors' code: the reward comes a stage early, and an error a stage late."""

from twostep.equations.language import memory
from twostep.tasks.arbitration.parts.arbitrator import oldest, omega, was_zero
from twostep.tasks.arbitration.parts.task import leaked_reward

early_reward = leaked_reward

late_error = memory(start=0)


def note_error(stage: int, spe: float) -> None:
    global late_error
    was_zero[oldest] = 1 if stage == 1 else late_error <= omega
    late_error = spe
