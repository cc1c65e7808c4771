"""Each subject's negative log-likelihood at the authors' starting values, in both modes."""

from fitting_job import likelihood_of
from job import outputs, params
from twostep.files import write_table
from twostep.tasks.arbitration.start import starting_likelihood

write_table(
    starting_likelihood({mode: likelihood_of(m) for mode, m in params.models.items()}), outputs[0]
)
