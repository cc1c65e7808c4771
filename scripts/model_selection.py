"""Random-effects model selection from each subject's evidence."""

import pandas as pd

from job import inputs, outputs, params
from twostep.analysis.random_effects import judge, model_selection
from twostep.analysis.verdicts import held_out_caveat
from twostep.files import read_json, read_table, write_json, write_table

models = params.models
tables = [read_table(path) for path in inputs.evidence]
columns = [table.set_index("subject")["elpd_loso"] for table in tables]
evidence = pd.DataFrame(dict(zip(models, columns, strict=True)))
grades = {m: read_json(f)["grade"] for m, f in zip(models, inputs.diagnostics, strict=True)}
simulated = read_json(inputs.dataset)["simulated"]

table = model_selection(evidence, params.seed)
table = table.assign(grade=list(grades.values()), simulated=simulated)
write_table(table, outputs.table)
outcome = judge(table, evidence, grades, simulated, held_out_caveat(tables))
write_json(outcome, outputs.verdict)
