"""Correlations of stay measures, the focal model's parameters and mean reward."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table, write_table
from twostep.fitting.model import Model
from twostep.tasks.daw.stay.correlations import correlations

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    stay = read_table(snakemake.input.stay).set_index("subject")
    parameters, grade = None, None
    if snakemake.params.model:
        names = Model.from_dict(snakemake.params.model).names
        parameters = read_table(snakemake.input.parameters[0]).set_index("subject")[names]
        grade = read_json(snakemake.input.diagnostics[0])["grade"]
    simulated = read_json(snakemake.input.dataset)["simulated"]
    table = correlations(stay, parameters).assign(grade=grade, simulated=simulated)
    write_table(table, snakemake.output[0])


with logged(snakemake):
    main(snakemake)
