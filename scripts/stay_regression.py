"""The group stay regression."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table, write_table
from twostep.tasks.daw.stay.influence import stay_influence
from twostep.tasks.daw.stay.regression import stay_regression

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    dataset = read_json(snakemake.input.dataset)
    trials, covariates = read_table(snakemake.input.trials), read_table(snakemake.input.covariates)
    table = stay_regression(trials, dataset["reward_kind"], covariates)
    write_table(table.assign(simulated=dataset["simulated"]), snakemake.output.regression)
    table = stay_influence(trials, dataset["reward_kind"], covariates)
    write_table(table.assign(simulated=dataset["simulated"]), snakemake.output.influence)


with logged(snakemake):
    main(snakemake)
