"""The columns of trialwise.csv. Values are those before the trial's learning."""

from twostep.equations.language import record
from twostep.tasks.daw.models.parts.hybrid import MB, MF, U1, Q, d1, d2
from twostep.tasks.daw.models.parts.task import chance


def show() -> None:
    record("p_choice1", chance(U1, 2))
    record("q_mb1", MB(1))
    record("q_mb2", MB(2))
    record("q_mf1", MF[1])
    record("q_mf2", MF[2])
    record("q1", Q[1, 1])
    record("q2", Q[1, 2])
    record("q3", Q[2, 1])
    record("q4", Q[2, 2])
    record("delta1", d1)
    record("delta2", d2)
