"""Simulate one data set from the focal model, and fit it again."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.recovery import recover_parameters
from twostep.files import read_table, write_table
from twostep.fitting.problem import Problem

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files, params = snakemake.input, snakemake.params
    problem = Problem.of_job(files, params)
    pairs = recover_parameters(problem, read_table(files.group), params.settings, params.seed)
    pairs.insert(0, "replicate", snakemake.wildcards.number)
    write_table(pairs.assign(simulated=True), snakemake.output[0])


with logged(snakemake):
    main(snakemake)
