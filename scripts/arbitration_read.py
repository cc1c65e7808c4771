"""From a data set's MATLAB files to checked trials and covariates."""

from pathlib import Path

from job import inputs, outputs, params, wildcards
from twostep.data.store import write_dataset
from twostep.tasks.arbitration.reader import read_dataset
from twostep.tasks.arbitration.source import PATTERN, places_of, session_files

entry = params.entry
places = places_of(Path(params.folder))
if "simulate" in entry:
    files = sorted(Path(inputs.simulated).glob(PATTERN))
else:
    files = session_files(entry, places)
dataset = read_dataset(wildcards.dataset, entry, files, places)
write_dataset(dataset, dict(outputs.items()))
