"""Paired contrasts between separate sessions."""

from job import inputs, outputs, params
from twostep.analysis.sessions import judge, session_contrasts
from twostep.analysis.split_estimates import read_estimates, read_scores
from twostep.files import read_json, write_json, write_table
from twostep.tasks.daw.stay.scores import STAY_SCORES

fits = {
    model: read_estimates(params.labels, inputs.posteriors, inputs.covariates, place)
    for place, model in enumerate(params.models)
}
simulated = read_json(inputs.dataset)["simulated"]

table = session_contrasts(read_scores(params.labels, inputs.scores, STAY_SCORES), fits)
write_table(table.assign(simulated=simulated), outputs.table)
write_json({"verdict": judge(table, simulated, STAY_SCORES)}, outputs.verdict)
