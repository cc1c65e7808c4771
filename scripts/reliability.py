"""Reliability of stay scores and parameters, between halves or between sessions."""

from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.analysis.reliability import judge, reliability
from twostep.analysis.split_estimates import read_estimates, read_scores
from twostep.files import read_json, write_json, write_table
from twostep.tasks.daw.stay.scores import STAY_SCORES

focal = focal_index(params.models, inputs.comparisons)
model = params.models[focal] if params.models else None
fits = read_estimates(params.labels, inputs.posteriors, inputs.covariates, focal) if model else {}
simulated = read_json(inputs.dataset)["simulated"]

table = reliability(read_scores(params.labels, inputs.scores, STAY_SCORES), fits)
write_table(table.assign(simulated=simulated), outputs.table)
said = judge(table, fits, model, simulated, STAY_SCORES)
write_json({"model": model, "verdict": said}, outputs.verdict)
