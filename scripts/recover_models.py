"""Simulate one data set from each model, and fit every model to each."""

import pandas as pd
from tqdm import tqdm

from job import inputs, outputs, params, wildcards
from twostep.analysis.recovery import recover_model
from twostep.files import read_table, write_table
from twostep.fitting.likelihood import load
from twostep.fitting.problem import Problem

covariates = read_table(inputs.covariates)
problems = {
    name: Problem.pose(load(inputs, model, params.constants), covariates, params.priors)
    for name, model in params.models.items()
}
groups = dict(zip(problems, map(read_table, inputs.group), strict=True))
runs = pd.concat(
    recover_model(problems, name, groups[name], params.settings["ess"], params.seeds[name])
    for name in tqdm(problems, desc="model recovery", unit=" data sets", delay=5)
)
runs.insert(0, "replicate", wildcards.number)
write_table(runs.assign(simulated=True), outputs[0])
