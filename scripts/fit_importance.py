"""Fit by importance sampling: the whole fit, or one step of a fit that is spread over jobs."""

from job import inputs, outputs, params, wildcards
from twostep.fitting.importance.fit import Fitter
from twostep.fitting.problem import Problem
from twostep.fitting.store import read_piece, write_fit, write_piece

problem = Problem.of_job(inputs, params)
fitter = Fitter(problem, params.settings["ess"], params.seed)
pilot = read_piece(inputs.pilot) if inputs.get("pilot") else fitter.pilot()
if params.step == "pilot":
    write_piece(pilot, outputs[0])
elif params.step == "block":
    number, blocks = int(wildcards.number), int(wildcards.blocks)
    write_piece(fitter.block(pilot, number - 1, blocks), outputs[0])
else:
    atoms = fitter.gather(map(read_piece, inputs.blocks)) if inputs.blocks else fitter.block(pilot)
    fit = fitter.finish(pilot, atoms, params.settings["draws"])
    del atoms
    run = {"seed": params.seed, "priors": params.priors, "settings": params.settings}
    write_fit(fit, problem, outputs, **run)
