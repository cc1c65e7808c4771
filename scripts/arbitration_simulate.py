"""Simulated subjects, in files like the authors'."""

from pathlib import Path

from job import inputs, outputs, params
from twostep.tasks.arbitration.simulator import write_subjects

folder, executable = Path(outputs[0]), Path(inputs[0])
write_subjects(folder, executable, **params.size, seed=params.seed)
