"""A choice trace, in which earlier first choices count too."""

from twostep.equations.language import rate
from twostep.tasks.daw.models.parts.hybrid import rep
from twostep.tasks.daw.models.parts.task import choice1

alpha_h = rate("learning rate of the choice trace")


def learn_repetition() -> None:
    for a in (1, 2):
        rep[a] += alpha_h * ((a == choice1) - rep[a])
