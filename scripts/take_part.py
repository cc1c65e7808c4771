"""Make a data set of one session or one half of another."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.splits import half, restrict
from twostep.files import read_json, read_table, write_json, write_table

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files, part = snakemake.input, snakemake.params.part
    trials, record = read_table(files.trials), read_json(files.dataset)
    if "half" in part:
        trials = half(trials, part["half"])
    else:
        trials = trials[trials["session"] == part["session"]]
    name = snakemake.wildcards.dataset
    covariates, record = restrict(trials, read_table(files.covariates), record | part, name)
    write_table(trials, snakemake.output.trials)
    write_table(covariates, snakemake.output.covariates)
    write_json(record, snakemake.output.dataset)


with logged(snakemake):
    main(snakemake)
