"""Record what the study is made from, and with."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, write_json
from twostep.workflow.provenance import study_record

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    params = snakemake.params
    datasets = {Path(file).parent.name: read_json(file) for file in snakemake.input}
    record = study_record(params.settings, params.task, params.models, datasets, params.fit_seeds)
    write_json(record, snakemake.output[0])


with logged(snakemake):
    main(snakemake)
