"""Predictive checks of staying, one step ahead and running freely."""

from fitting_job import likelihood_of
from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, read_table, write_json, write_table
from twostep.fitting.posterior import Posterior
from twostep.tasks.daw.checks.predictions import predict
from twostep.tasks.daw.checks.stay import check_stay, findings, schedule_note
from twostep.tasks.daw.stay.regression import aligned

focal = focal_index(list(params.models), inputs.comparisons)
settings = params.settings
theta = Posterior.read(inputs.posterior[focal]).spread(settings["simulations"])
likelihood = likelihood_of(list(params.models.values())[focal])
model, simulated = likelihood.model.name, likelihood.dataset["simulated"]
grade = read_json(inputs.diagnostics[focal])["grade"]
covariates = aligned(read_table(inputs.covariates), likelihood.subjects)

check = check_stay(predict(likelihood, theta, params.seed), covariates, settings["regressions"])
for name, table in check._asdict().items():
    write_table(table.assign(grade=grade, simulated=simulated), outputs[name])
record = {
    "model": model,
    "simulations": len(theta),
    "schedule": schedule_note(likelihood.dataset["has_schedule"]),
    "verdict": verdict(findings(check), simulated, {model: grade}),
}
write_json(record, outputs.verdict)
