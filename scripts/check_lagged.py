"""Predictive checks of the lagged regression."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, write_json, write_table
from twostep.fitting.likelihood import load
from twostep.fitting.posterior import Posterior
from twostep.tasks.daw.checks.lagged import check_lagged, findings

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    params, settings = snakemake.params, snakemake.params.settings
    theta = Posterior.read(snakemake.input.posterior[0]).spread(settings["simulations"])
    likelihood = load(snakemake.input, params.model, params.kalman)
    model, simulated = likelihood.model.name, likelihood.dataset["simulated"]
    grade = read_json(snakemake.input.diagnostics[0])["grade"]

    table = check_lagged(likelihood, theta, params.seed, settings["lags"])
    write_table(table.assign(grade=grade, simulated=simulated), snakemake.output.table)
    record = {"model": model, "verdict": verdict(findings(table), simulated, {model: grade})}
    write_json(record, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
