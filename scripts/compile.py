"""Compile a Stan program."""

import shutil
from pathlib import Path

from job import outputs, params
from twostep.fitting.build import build, default_cache

source = Path(__file__).resolve().parents[1] / "stan"
built = build(source, params.task, default_cache(), params.program)
shutil.copy(built, outputs[0])
