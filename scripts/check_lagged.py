"""Predictive checks of the lagged regression."""

from fitting_job import likelihood_of
from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, write_json, write_table
from twostep.fitting.posterior import Posterior
from twostep.tasks.daw.checks.lagged import check_lagged, findings

focal = focal_index(list(params.models), inputs.comparisons)
settings = params.settings
theta = Posterior.read(inputs.posterior[focal]).spread(settings["simulations"])
likelihood = likelihood_of(list(params.models.values())[focal])
model, simulated = likelihood.model.name, likelihood.dataset["simulated"]
grade = read_json(inputs.diagnostics[focal])["grade"]

table = check_lagged(likelihood, theta, params.seed, settings["lags"])
write_table(table.assign(grade=grade, simulated=simulated), outputs.table)
record = {"model": model, "verdict": verdict(findings(table), simulated, {model: grade})}
write_json(record, outputs.verdict)
