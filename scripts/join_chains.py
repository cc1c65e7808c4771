"""Join a fit's chains, grade it and write its files."""

import numpy as np

from fitting_job import problem_of, write
from job import inputs, params
from twostep.fitting.grading import grade_nuts
from twostep.fitting.nuts import join_chains

problem = problem_of(params.model)
write(grade_nuts(join_chains([np.load(path) for path in inputs.chains], problem)), problem)
