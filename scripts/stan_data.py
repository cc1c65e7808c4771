"""Write the data of a model's Stan program."""

from cmdstanpy import write_stan_json

from fitting_job import problem_of
from job import outputs, params
from twostep.fitting.nuts import hierarchy_data

write_stan_json(outputs[0], hierarchy_data(problem_of(params.model)))
