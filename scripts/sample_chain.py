"""Run one chain of NUTS."""

from job import inputs, outputs, params
from twostep.fitting.nuts import sample_chain
from twostep.fitting.problem import Problem
from twostep.fitting.store import write_piece

chain = sample_chain(inputs.sampler, Problem.of_job(inputs, params), params.settings, params.seed)
write_piece(chain, outputs[0])
