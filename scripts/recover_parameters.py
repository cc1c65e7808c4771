"""Simulate one data set from the focal model, and fit it again."""

from fitting_job import problem_of
from job import inputs, outputs, params, wildcards
from twostep.analysis.focal import focal_index
from twostep.analysis.recovery import recover_parameters
from twostep.files import write_table
from twostep.fitting.posterior import Posterior

focal = focal_index(list(params.models), inputs.comparisons)
problem, source = problem_of(list(params.models.values())[focal]), inputs.posterior[focal]
pairs = recover_parameters(problem, Posterior.read(source), params.settings["ess"], params.seed)
pairs.insert(0, "replicate", wildcards.number)
write_table(pairs.assign(simulated=True), outputs[0])
