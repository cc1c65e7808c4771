"""Write a simulated twin's raw table."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import write_table
from twostep.fitting.model import Model
from twostep.tasks.daw.models.twins import simulate_twin

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    entry, model = snakemake.params.entry, Model.from_dict(snakemake.params.model)
    sizes = entry["twin"], entry["n_subjects"], entry["n_trials"]
    table = simulate_twin(snakemake.input.executable, model, *sizes, snakemake.params.seed)
    write_table(table, snakemake.output[0])


with logged(snakemake):
    main(snakemake)
