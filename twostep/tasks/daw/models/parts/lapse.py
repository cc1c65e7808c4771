"""Some choices are made at random."""

from twostep.equations.language import rate, softmax

epsilon = rate("share of random choices", mean=-1.5, scale=1, sd_scale=1)


def chance(U: object, x: int) -> float:
    return (1 - epsilon) * softmax(U, x, 2) + epsilon / 2
