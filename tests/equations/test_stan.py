import subprocess

import pytest
from cmdstanpy import cmdstan_path

from tests.support import ROOT
from twostep.equations.stan import program_text
from twostep.tasks.daw.definition import DAW


@pytest.mark.parametrize("name", [f"M{number}" for number in range(1, 10)])
def test_the_papers_programs_are_current_and_stan_reads_them(name, tmp_path):
    file = ROOT / f"stan/{name}.stan"
    current = program_text(DAW.model(name), ROOT / "stan/hierarchy.stan")
    assert file.read_text(encoding="utf-8") == current, "run `./run exec python stan/write.py`"
    command = [f"{cmdstan_path()}/bin/stanc", file, f"--o={tmp_path / 'model.hpp'}"]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
