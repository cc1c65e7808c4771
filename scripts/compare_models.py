"""Compare a data set's models."""

from job import inputs, outputs, params
from twostep.analysis.comparison import compare
from twostep.equations.model import Model
from twostep.files import read_json, read_table, write_json, write_table

models = {name: Model.from_dict(model) for name, model in params.models.items()}
table, outcome = compare(
    models,
    dict(zip(models, map(read_table, inputs.loo), strict=True)),
    dict(zip(models, map(read_table, inputs.evidence), strict=True)),
    {record["model"]: record["grade"] for record in map(read_json, inputs.diagnostics)},
    read_json(inputs.dataset)["simulated"],
)
write_table(table, outputs.table)
write_json(outcome, outputs.verdict)
