"""From a two-step data set's files to checked trials and covariates."""

from pathlib import Path

from job import inputs, outputs, params, wildcards
from twostep.data.store import write_dataset
from twostep.tasks.daw.data.reader import read_dataset
from twostep.tasks.daw.data.settings import places_of

places = places_of(params.entry, Path(params.folder))
twin = Path(inputs.simulated) if params.entry["format"] == "simulated" else None
dataset = read_dataset(wildcards.dataset, params.entry, places, params.seed, twin)
write_dataset(dataset, dict(outputs.items()))
