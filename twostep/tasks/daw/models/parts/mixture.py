"""One inverse temperature, and a share that divides it between the two kinds of value."""

from twostep.equations.language import positive, rate, weight

w = rate("model-based share of first-stage value")
beta_1 = positive("first-stage inverse temperature", mean=1.5, effects=("planning", "habit"))
p = weight("perseveration, in units of value", scale=0.5, sd_scale=0.5, effects=("perseveration",))

beta_mb = beta_1 * w
beta_mf = beta_1 * (1 - w)
beta_c = beta_1 * p
