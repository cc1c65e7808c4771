"""What version 0.2.0 needs for the same work, measured by running its own code."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.workload import ROOT
from twostep.fitting.likelihood import Likelihood

_COMMIT = "757821b"
_PROGRAM = """
import json
import numpy as np
import pandas as pd
from benchmarks import workload

def cost(likelihood, points):
    shape = (points, len(likelihood.model.free))
    each = {i: np.random.default_rng(i).random(shape) for i in range(len(likelihood.subjects))}
    return workload.cpu_seconds(lambda: likelihood.log_lik(each))[0] / points

m5 = workload.people("M5", 100)
kim = workload.Likelihood(
    workload.build(workload.ROOT / "stan", "arbitration", workload.default_cache(), "evaluate"),
    workload.named_model(workload.TASKS["arbitration"], "arbitration"),
    pd.read_pickle("kim.pickle"),
    json.load(open("kim.json")),
)
fit = workload.cpu_seconds(lambda: workload.default_fit(workload.pose(m5, "paper")))[0]
print(json.dumps({"M5": cost(m5, 4000), "arbitration": cost(kim, 500), "fit": fit}))
"""


def costs(kim: Likelihood) -> dict[str, float]:
    """CPU seconds for a likelihood of everyone at one point, and for a `fit` of M5 to 100."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        kim.trials.to_pickle(Path(folder, "kim.pickle"))
        Path(folder, "kim.json").write_text(json.dumps(kim.dataset))
        printed = subprocess.check_output(
            [sys.executable, "-c", _PROGRAM], cwd=folder, env=os.environ | {"PYTHONPATH": folder}
        )
    return dict(json.loads(printed.splitlines()[-1]))
