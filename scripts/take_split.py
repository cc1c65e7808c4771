"""Make a data set of one session or one half of another."""

from job import inputs, outputs, params, wildcards
from twostep.analysis.splits import half, restrict
from twostep.files import read_json, read_table, write_json, write_table

split = params.split
trials, record = read_table(inputs.trials), read_json(inputs.dataset)
if "half" in split:
    trials = half(trials, split["half"])
else:
    trials = trials[trials["session"] == split["session"]]
name = wildcards.dataset
covariates, record = restrict(trials, read_table(inputs.covariates), record | split, name)
write_table(trials, outputs.trials)
write_table(covariates, outputs.covariates)
write_json(record, outputs.dataset)
