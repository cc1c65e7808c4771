"""Refit the focal model without each person on whom a covariate's effect may rest."""

from fitting_job import problem_of
from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.analysis.parameter_influence import parameter_influence
from twostep.files import read_json, write_table
from twostep.fitting.posterior import Posterior

focal = focal_index(list(params.models), inputs.comparisons)
problem, fit = problem_of(list(params.models.values())[focal]), read_json(inputs.diagnostics[focal])
posterior = Posterior.read(inputs.posterior[focal])
table = parameter_influence(problem, posterior, fit["grade"], params.settings["ess"], params.seed)
write_table(table.assign(model=fit["model"], simulated=fit["simulated"]), outputs[0])
