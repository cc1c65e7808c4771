"""Simulated subjects, in files like the authors'."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.tasks.arbitration.simulator import write_subjects

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    folder, executable = Path(snakemake.output[0]), Path(snakemake.input[0])
    write_subjects(folder, executable, **snakemake.params.size, seed=snakemake.params.seed)


with logged(snakemake):
    main(snakemake)
