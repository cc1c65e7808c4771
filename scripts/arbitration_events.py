"""BIDS events files from the focal model's fit."""

from pathlib import Path

from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.files import read_json, read_table
from twostep.tasks.arbitration.events import write_events

focal = focal_index(list(params.models), inputs.comparisons)
model = list(params.models.values())[focal]
origin = {
    "Model": f"{model['name']}: {model['description']}",
    "FitGrade": read_json(inputs.diagnostics[focal])["grade"],
    "Simulated": read_json(inputs.dataset)["simulated"],
}
trials, trialwise = read_table(inputs.trials), read_table(inputs.trialwise[focal])
write_events(trials, trialwise, Path(outputs[0]), origin)
