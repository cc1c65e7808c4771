"""A parameter of its own for how much of the reward's surprise reaches the first stage."""

from twostep.equations.language import rate

lambda_ = rate("eligibility trace")

e = lambda_
