"""Each subject's negative log-likelihood at the authors' starting values, in both modes."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table, write_table
from twostep.tasks.arbitration.start import starting_likelihood

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files = snakemake.input
    dataset = read_json(files.dataset)
    table = starting_likelihood(Path(files.executable), read_table(files.trials), dataset)
    write_table(table.assign(simulated=dataset["simulated"]), snakemake.output[0])


with logged(snakemake):
    main(snakemake)
