"""The size of each subject's exploration bonus beside the model-based value."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table, write_table
from twostep.fitting.model import Model
from twostep.tasks.daw.checks.bonus import bonus_ratio

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files, model = snakemake.input, Model.from_dict(snakemake.params.model)
    table = bonus_ratio(model, read_table(files.subjects[0]), read_table(files.trialwise[0]))
    grade, dataset = read_json(files.diagnostics[0])["grade"], read_json(files.dataset)
    write_table(table.assign(grade=grade, simulated=dataset["simulated"]), snakemake.output[0])


with logged(snakemake):
    main(snakemake)
