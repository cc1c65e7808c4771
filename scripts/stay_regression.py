"""The group stay regression."""

from job import inputs, outputs
from twostep.files import read_json, read_table, write_table
from twostep.tasks.daw.stay.influence import stay_influence
from twostep.tasks.daw.stay.regression import stay_regression

dataset = read_json(inputs.dataset)
trials, covariates = read_table(inputs.trials), read_table(inputs.covariates)
for analyse, file in ((stay_regression, outputs.regression), (stay_influence, outputs.influence)):
    table = analyse(trials, dataset["reward_kind"], covariates)
    write_table(table.assign(simulated=dataset["simulated"]), file)
