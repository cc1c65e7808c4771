"""Each subject's stay probabilities, scores and regression weights."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table, write_table
from twostep.tasks.daw.stay.scores import subject_table

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    dataset = read_json(snakemake.input.dataset)
    table = subject_table(read_table(snakemake.input.trials), dataset["reward_kind"])
    write_table(table.assign(simulated=dataset["simulated"]), snakemake.output[0])


with logged(snakemake):
    main(snakemake)
