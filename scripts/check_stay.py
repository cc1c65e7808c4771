"""Predictive checks of staying, one step ahead and running freely."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, read_table, write_json, write_table
from twostep.fitting.likelihood import load
from twostep.fitting.posterior import Posterior
from twostep.tasks.daw.checks.predictions import predict
from twostep.tasks.daw.checks.stay import check_stay, findings, schedule_note
from twostep.tasks.daw.stay.regression import aligned

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    params, settings = snakemake.params, snakemake.params.settings
    theta = Posterior.read(snakemake.input.posterior[0]).spread(settings["simulations"])
    likelihood = load(snakemake.input, params.model, params.kalman)
    model, simulated = likelihood.model.name, likelihood.dataset["simulated"]
    grade = read_json(snakemake.input.diagnostics[0])["grade"]
    covariates = aligned(read_table(snakemake.input.covariates), likelihood.subjects)

    check = check_stay(predict(likelihood, theta, params.seed), covariates, settings["regressions"])
    for name, table in check._asdict().items():
        write_table(table.assign(grade=grade, simulated=simulated), snakemake.output[name])
    record = {
        "model": model,
        "simulations": len(theta),
        "schedule": schedule_note(likelihood.dataset["has_schedule"]),
        "verdict": verdict(findings(check), simulated, {model: grade}),
    }
    write_json(record, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
