"""Reliability of stay scores and parameters, between halves or between sessions."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.reliability import judge, reliability
from twostep.analysis.split_estimates import read_parts
from twostep.files import read_json, write_json, write_table

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    model = snakemake.params.model
    scores, by_model = read_parts(
        snakemake.input, snakemake.params.labels, [model] if model else []
    )
    fits, simulated = by_model.get(model, {}), read_json(snakemake.input.dataset)["simulated"]

    table = reliability(scores, fits)
    write_table(table.assign(simulated=simulated), snakemake.output.table)
    record = {"model": model, "verdict": judge(table, fits, model, simulated)}
    write_json(record, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
