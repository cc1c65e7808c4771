"""Correlations of stay measures, the focal model's parameters and mean reward."""

from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.equations.model import Model
from twostep.files import read_json, read_table, write_table
from twostep.tasks.daw.stay.correlations import correlations

focal = focal_index(list(params.models), inputs.comparisons)
stay = read_table(inputs.stay).set_index("subject")
parameters, grade = None, None
if params.models:
    names = Model.from_dict(list(params.models.values())[focal]).names
    parameters = read_table(inputs.subjects[focal]).set_index("subject")[names]
    grade = read_json(inputs.diagnostics[focal])["grade"]
simulated = read_json(inputs.dataset)["simulated"]
table = correlations(stay, parameters).assign(grade=grade, simulated=simulated)
write_table(table, outputs[0])
