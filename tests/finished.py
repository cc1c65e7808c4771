"""Small finished studies, each run once in a test session and copied wherever a test needs one."""

import fcntl
import os
import shutil

from tests.lab import MINIMAL, lab_trials
from tests.support import run_workflow, tiny_study

FIT = "results/tiny/cohort/fits/M3"
BY_MCMC = tiny_study(datasets={"cohort": MINIMAL})
BY_NUTS = BY_MCMC | {"method": "nuts"}


def with_data(folder):
    folder.mkdir(parents=True, exist_ok=True)
    lab_trials(subjects=6, trials=40).to_csv(folder / "trials.csv", index=False)
    return folder


def copy_of_finished(study, folder, tmp_path_factory):
    """BY_MCMC has run to its report, BY_NUTS to its fit."""
    shared, method = tmp_path_factory.getbasetemp(), study.get("method", "mcmc")
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    original = shared / f"études by {method}"
    with (shared / f"{method}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (original / "finished").exists():
            targets = [f"{FIT}/group.csv"] if method == "nuts" else []
            run_workflow(with_data(original), study, *targets)
            (original / "finished").touch()
    return shutil.copytree(original, folder)


def fit_tables(folder):
    tables = {file.name: file.read_bytes() for file in (folder / FIT).glob("*.csv")}
    return {name: tables[f"{name}.csv"] for name in ("group", "subjects", "trialwise")}
