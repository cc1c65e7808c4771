"""The works that the methods of any task cite."""

STAN = (
    "Carpenter, B., et al. (2017). Stan: A probabilistic programming language. Journal of "
    "Statistical Software, 76(1), 1–32. doi:10.18637/jss.v076.i01"
)
NUTS = (
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: Adaptively setting path lengths "
    "in Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593–1623."
)
LKJ = (
    "Lewandowski, D., Kurowicka, D., & Joe, H. (2009). Generating random correlation matrices "
    "based on vines and extended onion method. Journal of Multivariate Analysis, 100(9), 1989–2001."
)
RHAT = (
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence "
    "of MCMC. Bayesian Analysis, 16(2), 667–718. doi:10.1214/20-BA1221"
)
LOO = (
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
    "leave-one-out cross-validation and WAIC. Statistics and Computing, 27(5), 1413–1432. "
    "doi:10.1007/s11222-016-9696-4"
)
RANDOM_EFFECTS = (
    "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model selection "
    "for group studies: Revisited. NeuroImage, 84, 971–985. doi:10.1016/j.neuroimage.2013.08.065"
)
RECOVERY = (
    "Wilson, R. C., & Collins, A. G. E. (2019). Ten simple rules for the computational modeling "
    "of behavioral data. eLife, 8, e49547. doi:10.7554/eLife.49547"
)
SNAKEMAKE = (
    "Mölder, F., et al. (2021). Sustainable data analysis with Snakemake. F1000Research, 10, 33. "
    "doi:10.12688/f1000research.29032.2"
)
