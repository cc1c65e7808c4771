"""Paired contrasts between separate sessions."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.sessions import judge, session_contrasts
from twostep.analysis.split_estimates import read_parts
from twostep.files import read_json, write_json, write_table

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    scores, fits = read_parts(snakemake.input, snakemake.params.labels, snakemake.params.models)
    simulated = read_json(snakemake.input.dataset)["simulated"]

    table = session_contrasts(scores, fits)
    write_table(table.assign(simulated=simulated), snakemake.output.table)
    write_json({"verdict": judge(table, simulated)}, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
