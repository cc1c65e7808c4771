"""Simulate one data set from each model, and fit every model to each."""

import pandas as pd
from snakemake.iocontainers import Snakemake
from tqdm import tqdm

from job import logged
from twostep.analysis.recovery import recover_model
from twostep.files import read_table, write_table
from twostep.fitting.likelihood import load
from twostep.fitting.problem import Problem

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files, params = snakemake.input, snakemake.params
    covariates = read_table(files.covariates)
    problems = {
        model["name"]: Problem.pose(load(files, model, params.kalman), covariates, params.priors)
        for model in params.models
    }
    groups = dict(zip(problems, map(read_table, files.groups), strict=True))
    runs = pd.concat(
        recover_model(problems, name, groups[name], params.settings["ess"], params.seeds[name])
        for name in tqdm(problems, desc="model recovery", unit=" data sets", delay=5)
    )
    runs.insert(0, "replicate", snakemake.wildcards.number)
    write_table(runs.assign(simulated=True), snakemake.output[0])


with logged(snakemake):
    main(snakemake)
