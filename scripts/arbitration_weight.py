"""The focal model's model-based weight by condition, and switching against it."""

from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.files import read_json, read_table, write_table
from twostep.tasks.arbitration import weight
from twostep.tasks.arbitration.anova import anovas

focal = focal_index(list(params.models), inputs.comparisons)
weighted = weight.weighted_trials(read_table(inputs.trials), read_table(inputs.trialwise[focal]))
conditions = weight.weight_by_condition(weighted)
switching = weight.switching_by_weight(weighted)
tables = {
    "conditions": conditions,
    "anova": anovas(conditions, ["weight_mb"]),
    "switching": switching,
    "switching_anova": anovas(switching, weight.SWITCHING, weight.SWITCHING_FACTORS),
}
fit, simulated = read_json(inputs.diagnostics[focal]), read_json(inputs.dataset)["simulated"]
for name, table in tables.items():
    labelled = table.assign(model=fit["model"], grade=fit["grade"], simulated=simulated)
    write_table(labelled, outputs[name])
