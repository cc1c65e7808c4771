"""Say which models were told apart."""

import pandas as pd

from job import inputs, outputs, params
from twostep.analysis.recovery_summary import confusion, false_effects, model_findings
from twostep.analysis.verdicts import verdict
from twostep.equations.model import Model
from twostep.files import read_json, read_table, write_json, write_table

runs = pd.concat(map(read_table, inputs.runs), ignore_index=True)
models = {name: Model.from_dict(model) for name, model in params.models.items()}
sources = [read_json(path) for path in inputs.diagnostics]
matrix, effects = confusion(runs, list(models)), false_effects(runs, models)
grades = {source["model"]: source["grade"] for source in sources}
said = verdict(model_findings(runs, matrix, effects), sources[0]["simulated"], grades)
write_table(matrix.assign(simulated=True), outputs.confusion)
write_table(effects.assign(simulated=True), outputs.effects)
write_json({"verdict": said}, outputs.verdict)
