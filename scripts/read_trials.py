from pathlib import Path

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import write_json, write_table
from twostep.tasks.daw.data.reader import read_dataset
from twostep.tasks.daw.data.settings import places_of

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    params, output = snakemake.params, snakemake.output
    places = places_of(params.entry, Path(params.folder))
    twin = Path(snakemake.input.twin) if params.entry["format"] == "simulated" else None
    dataset = read_dataset(snakemake.wildcards.source, params.entry, places, params.seed, twin)
    write_table(dataset.trials, output.trials)
    write_table(dataset.exclusions, output.exclusions)
    write_table(dataset.quality, output.quality)
    write_table(dataset.covariates, output.covariates)
    write_table(dataset.balance, output.balance)
    ids = "".join(f"{subject}\n" for subject in dataset.covariates["subject"])
    Path(output.ids).write_text(ids, encoding="utf-8")
    write_json(dataset.record, output.dataset)


with logged(snakemake):
    main(snakemake)
