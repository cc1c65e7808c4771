"""The effects of uncertainty and complexity on optimality, in subjects and a model's agents."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, write_table
from twostep.fitting.likelihood import load
from twostep.fitting.posterior import Posterior
from twostep.tasks.arbitration.effects import recover

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files, params = snakemake.input, snakemake.params
    likelihood = load(files, params.model)
    theta = Posterior.read(files.posterior).spread(params.settings["simulations"])
    labels = {
        "grade": read_json(files.diagnostics)["grade"],
        "simulated": likelihood.dataset["simulated"],
    }
    subjects, summary = recover(likelihood, theta, params.seed)
    write_table(subjects.assign(**labels), snakemake.output.subjects)
    write_table(summary.assign(**labels), snakemake.output.summary)


with logged(snakemake):
    main(snakemake)
