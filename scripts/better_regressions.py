"""The lagged and the corrected regression, and slowing after rare transitions."""

from job import inputs, outputs, params
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, read_table, write_json, write_table
from twostep.tasks.daw.stay.corrected import corrected_regression
from twostep.tasks.daw.stay.findings import corrected_findings, lagged_findings, slowing_findings
from twostep.tasks.daw.stay.lagged import lagged_regression
from twostep.tasks.daw.stay.slowing import group_slowing, subject_slowing

dataset = read_json(inputs.dataset)
trials, covariates = read_table(inputs.trials), read_table(inputs.covariates)
times = subject_slowing(trials)
tables = {
    "lagged": lagged_regression(trials, dataset["reward_kind"], params.lags),
    "corrected": corrected_regression(trials, dataset["reward_kind"], covariates),
    "slowing": group_slowing(times),
    "slowing_subjects": times,
}
for name, table in tables.items():
    write_table(table.assign(simulated=dataset["simulated"]), outputs[name])
found = [
    *lagged_findings(tables["lagged"]),
    *corrected_findings(tables["corrected"]),
    *slowing_findings(tables["slowing"]),
]
write_json({"verdict": verdict(found, dataset["simulated"])}, outputs.verdict)
