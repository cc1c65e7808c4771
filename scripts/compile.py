"""Write a model's Stan program, and compile it."""

import shutil
from pathlib import Path

from job import outputs, params
from twostep.fitting.build import build

Path(outputs.program).write_text(params.program, encoding="utf-8")
shutil.copy(build(params.program), outputs.sampler)
