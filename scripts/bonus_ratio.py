"""The size of each subject's exploration bonus beside the model-based value."""

from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.equations.model import Model
from twostep.files import read_json, read_table, write_table
from twostep.tasks.daw.checks.bonus import bonus_ratio

focal = focal_index(list(params.models), inputs.comparisons)
model = Model.from_dict(list(params.models.values())[focal])
table = bonus_ratio(model, read_table(inputs.subjects[focal]), read_table(inputs.trialwise[focal]))
fit = read_json(inputs.diagnostics[focal])
write_table(table.assign(grade=fit["grade"], simulated=fit["simulated"]), outputs[0])
