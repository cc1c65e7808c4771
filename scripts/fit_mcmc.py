"""Fit a model by the default sampler."""

from fitting_job import problem_of, write
from job import params, threads
from twostep.fitting.mcmc import sample

problem = problem_of(params.model)
write(sample(problem, params.settings["ess"], params.seed, threads), problem)
