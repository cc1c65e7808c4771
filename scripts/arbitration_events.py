"""BIDS events files from the focal model's fit."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table
from twostep.tasks.arbitration.events import write_events

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files, model = snakemake.input, snakemake.params.model
    origin = {
        "Model": f"{model['name']}: {model['description']}",
        "FitGrade": read_json(files.diagnostics[0])["grade"],
        "Simulated": read_json(files.dataset)["simulated"],
    }
    trials, trialwise = read_table(files.trials), read_table(files.trialwise[0])
    write_events(trials, trialwise, Path(snakemake.output[0]), origin)


with logged(snakemake):
    main(snakemake)
