"""Each subject's negative log-likelihood at the authors' starting values, in both modes."""

from pathlib import Path

from job import inputs, outputs
from twostep.files import read_json, read_table, write_table
from twostep.tasks.arbitration.start import starting_likelihood

dataset = read_json(inputs.dataset)
table = starting_likelihood(Path(inputs.executable), read_table(inputs.trials), dataset)
write_table(table.assign(simulated=dataset["simulated"]), outputs[0])
