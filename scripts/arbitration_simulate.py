"""Simulated subjects, in files like the authors'."""

from pathlib import Path

from job import outputs, params
from twostep.equations.model import Model
from twostep.tasks.arbitration.simulator import write_subjects

write_subjects(Path(outputs[0]), Model.from_dict(params.model), **params.size, seed=params.seed)
