"""The effects of uncertainty and complexity on optimality, in subjects and a model's agents."""

from fitting_job import likelihood_of
from job import inputs, outputs, params
from twostep.files import read_json, write_table
from twostep.fitting.posterior import Posterior
from twostep.tasks.arbitration.effects import recover

likelihood = likelihood_of(params.model)
theta = Posterior.read(inputs.posterior).spread(params.settings["simulations"])
labels = {
    "grade": read_json(inputs.diagnostics)["grade"],
    "simulated": likelihood.dataset["simulated"],
}
subjects, summary = recover(likelihood, theta, params.seed)
write_table(subjects.assign(**labels), outputs.subjects)
write_table(summary.assign(**labels), outputs.summary)
