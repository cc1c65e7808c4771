"""Where hBayesDM's ts_par7 differs from the mixture model of Daw et al. (2011)."""

from twostep.equations.language import positive, rate

# Its priors are far narrower than ours, and so draw subjects much closer to the group.
alpha_1 = rate("first-stage learning rate", scale=1, sd_scale=0.2, own_prior=True)
alpha_2 = rate("second-stage learning rate", scale=1, sd_scale=0.2, own_prior=True)
lambda_ = rate("eligibility trace", scale=1, sd_scale=0.2, own_prior=True)
w = rate("model-based share of first-stage value", scale=1, sd_scale=0.2, own_prior=True)
pi = rate(
    "perseveration", high=5, scale=1, sd_scale=0.2, own_prior=True, effects=("perseveration",)
)
beta_1 = positive(
    "first-stage inverse temperature",
    scale=1,
    sd_scale=0.2,
    own_prior=True,
    effects=("planning", "habit"),
)
beta_2 = positive(
    "second-stage inverse temperature",
    scale=1,
    sd_scale=0.2,
    own_prior=True,
    effects=("second stage",),
)

beta_c = pi
e = alpha_1 * lambda_ * (1 - alpha_2)  # its error is that of Q after the update
