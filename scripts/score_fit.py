"""Score a fit's predictions, leaving out trials and leaving out subjects."""

from fitting_job import problem_of
from job import inputs, outputs, params
from twostep.files import write_table
from twostep.fitting.evidence import subject_evidence
from twostep.fitting.loo import trial_loo
from twostep.fitting.posterior import Posterior

problem, posterior = problem_of(params.model), Posterior.read(inputs.posterior)
simulated = problem.likelihood.dataset["simulated"]
loo = trial_loo(problem.likelihood, posterior, params.settings["loo_draws"])
write_table(loo.assign(simulated=simulated), outputs.loo)
evidence = subject_evidence(problem, posterior, params.seed)
write_table(evidence.assign(simulated=simulated), outputs.evidence)
