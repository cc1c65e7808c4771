"""Run one chain of NUTS."""

import numpy as np

from fitting_job import problem_of
from job import inputs, outputs, params
from twostep.files import whole
from twostep.fitting.nuts import sample_chain
from twostep.study.settings import Nuts

chain = sample_chain(inputs.sampler, problem_of(params.model), Nuts(**params.settings), params.seed)
with whole(outputs[0]) as file, file.open("wb") as stream:
    np.savez(stream, allow_pickle=False, **chain)
