"""Compare a data set's models."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.comparison import compare
from twostep.files import read_json, read_table, write_json, write_table
from twostep.fitting.model import Model

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files = snakemake.input
    models = {model["name"]: Model.from_dict(model) for model in snakemake.params.models}
    table, outcome = compare(
        models,
        dict(zip(models, map(read_table, files.loo), strict=True)),
        dict(zip(models, map(read_table, files.evidence), strict=True)),
        {record["model"]: record["grade"] for record in map(read_json, files.diagnostics)},
        read_json(files.dataset)["simulated"],
    )
    write_table(table, snakemake.output.table)
    write_json(outcome, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
