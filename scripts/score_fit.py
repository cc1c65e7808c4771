"""Score a fit's predictions, leaving out trials and leaving out subjects."""

from job import inputs, outputs, params
from twostep.files import read_table, write_table
from twostep.fitting.evidence import subject_evidence, trial_loo
from twostep.fitting.likelihood import load
from twostep.fitting.posterior import Posterior, design_matrix

likelihood, posterior = (
    load(inputs, params.model, params.constants),
    Posterior.read(inputs.posterior),
)
design = design_matrix(read_table(inputs.covariates), likelihood.subjects)
labels = {"simulated": likelihood.dataset["simulated"]}
loo = trial_loo(likelihood, posterior, params.settings["loo_draws"])
write_table(loo.assign(**labels), outputs.loo)
evidence = subject_evidence(likelihood, design, posterior, params.seed)
write_table(evidence.assign(**labels), outputs.evidence)
