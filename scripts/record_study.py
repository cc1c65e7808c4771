"""Record what the study is made from, and with."""

from pathlib import Path

from job import inputs, outputs, params
from twostep.files import read_json, write_json
from twostep.workflow.guards import begin
from twostep.workflow.provenance import study_record

begin(Path(outputs[0]).parent)  # Snakemake does not run a module's `onstart`
datasets = {Path(file).parent.name: read_json(file) for file in inputs}
study = params.config, params.task, params.models
write_json(study_record(*study, datasets, params.fit_seeds, params.files), outputs[0])
