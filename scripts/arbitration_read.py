"""From a data set's MATLAB files to checked trials and covariates."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import write_json, write_table
from twostep.tasks.arbitration.reader import read_dataset
from twostep.tasks.arbitration.source import PATTERN, places_of, session_files

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    entry, output = snakemake.params.entry, snakemake.output
    places = places_of(Path(snakemake.params.folder))
    if "simulate" in entry:
        files = sorted(Path(snakemake.input.raw).glob(PATTERN))
    else:
        files = session_files(entry, places)
    dataset = read_dataset(snakemake.wildcards.source, entry, files, places)
    write_table(dataset.trials, output.trials)
    write_table(dataset.exclusions, output.exclusions)
    write_table(dataset.quality, output.quality)
    write_table(dataset.covariates, output.covariates)
    write_json(dataset.record, output.dataset)


with logged(snakemake):
    main(snakemake)
