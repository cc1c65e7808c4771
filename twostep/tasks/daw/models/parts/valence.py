"""One learning rate for rewards that were better than expected, and one for the others."""

from twostep.equations.language import rate
from twostep.tasks.daw.models.parts.hybrid import d2

alpha_2_gain = rate("second-stage learning rate after gains")
alpha_2_loss = rate("second-stage learning rate after losses")

alpha_2 = alpha_2_gain if d2 > 0 else alpha_2_loss
