"""Sum up all that an analysis takes from a data set."""

import json
from pathlib import Path

from job import inputs, outputs
from twostep.data.locate import sha256

ONLY_REPORTED = ("citation", "inputs", "notes")

record = json.loads(Path(inputs.dataset).read_bytes())
used = {key: value for key, value in record.items() if key not in ONLY_REPORTED}
tables = [sha256(Path(file)) for file in (inputs.trials, inputs.covariates)]
Path(outputs[0]).write_text(json.dumps([tables, used]), encoding="utf-8")
