"""Simulate one data set from each model, and fit every model to each."""

import pandas as pd
from tqdm import tqdm

from fitting_job import problem_of
from job import inputs, outputs, params, wildcards
from twostep.analysis.recovery import recover_model
from twostep.files import write_table
from twostep.fitting.posterior import Posterior

problems = {name: problem_of(model) for name, model in params.models.items()}
sources = tqdm(
    dict(zip(problems, inputs.posterior, strict=True)).items(), "model recovery", delay=5
)
runs = pd.concat(
    recover_model(problems, name, Posterior.read(file), seed=params.seeds[name], **params.settings)
    for name, file in sources
)
runs.insert(0, "replicate", wildcards.number)
write_table(runs.assign(simulated=True), outputs[0])
