"""Join a fit's chains, grade it and write its files."""

from job import inputs, outputs, params
from twostep.fitting.grading import grade_nuts
from twostep.fitting.nuts import join_chains
from twostep.fitting.problem import Problem
from twostep.fitting.store import read_piece, write_fit

problem = Problem.of_job(inputs, params)
fit = grade_nuts(join_chains([read_piece(path) for path in inputs.chains], problem))
run = {"seed": params.seed, "priors": params.priors, "settings": params.settings}
write_fit(fit, problem, outputs, **run)
