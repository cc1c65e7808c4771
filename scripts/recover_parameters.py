"""Simulate one data set from the focal model, and fit it again."""

from job import inputs, outputs, params, wildcards
from twostep.analysis.focal import focal_index
from twostep.analysis.recovery import recover_parameters
from twostep.files import read_table, write_table
from twostep.fitting.likelihood import load
from twostep.fitting.problem import Problem

focal = focal_index(list(params.models), inputs.comparisons)
likelihood = load(inputs, list(params.models.values())[focal], params.constants)
problem = Problem.pose(likelihood, read_table(inputs.covariates), params.priors)
pairs = recover_parameters(problem, read_table(inputs.group[focal]), params.settings, params.seed)
pairs.insert(0, "replicate", wildcards.number)
write_table(pairs.assign(simulated=True), outputs[0])
