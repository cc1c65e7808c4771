"""Write a simulated twin's raw table."""

from job import outputs, params
from twostep.equations.model import Model
from twostep.files import write_table
from twostep.tasks.daw.models.twins import simulate_twin

entry, model = params.entry, Model.from_dict(params.model)
sizes = entry["twin"], entry["n_subjects"], entry["n_trials"]
table = simulate_twin(model, *sizes, params.seed)
write_table(table, outputs[0])
