"""Each subject's stay probabilities, scores and regression weights."""

from job import inputs, outputs
from twostep.files import read_json, read_table, write_table
from twostep.tasks.daw.stay.scores import subject_table

dataset = read_json(inputs.dataset)
table = subject_table(read_table(inputs.trials), dataset["reward_kind"])
write_table(table.assign(simulated=dataset["simulated"]), outputs[0])
