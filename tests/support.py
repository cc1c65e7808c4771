"""Running the workflow on a tiny study in a temporary folder."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
SNAKEMAKE = (sys.executable, "-m", "snakemake")
# The study file behind each data set of the reference values.
STUDIES = {
    "gillan_548": "tests/studies/gillan2016.yaml",
    "gillan_100": "tests/studies/gillan2016.yaml",
    "morris2019": "studies/morris2019.yaml",
    "nussenbaum2020": "studies/nussenbaum2020.yaml",
    "hbayesdm": "tests/studies/hbayesdm.yaml",
}


def tiny_study(**changes):
    """Five simulated subjects and one model, at the lowest precision that the schema allows."""
    return {
        "study": "tiny",
        "models": ["M3"],
        "mcmc": {"ess": 20},
        "nuts": {"chains": 2, "warmup": 40, "draws": 50, "max_treedepth": 5},
        "checks": {"simulations": 20, "regressions": 0, "loo_draws": 100},
        "datasets": {
            "twin": {"format": "simulated", "twin": "data2", "n_subjects": 5, "n_trials": 40}
        },
    } | changes


def write_study(folder, study):
    file = Path(folder, f"{study['study']}.yaml")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(study, allow_unicode=True, sort_keys=False), encoding="utf-8")
    return file


def workflow_command(folder, study, *arguments, root=ROOT):
    """Targets, relative to `folder`, come first among the arguments."""
    return [
        *SNAKEMAKE,
        *map(str, arguments),
        *(() if "--cores" in arguments else ("--cores", "1")),
        *("--snakefile", str(root / "Snakefile")),
        *("--directory", str(folder)),
        *("--configfile", str(write_study(folder, study))),
    ]


def execute(command, *, check=True, env=None, cwd=None):
    """Run a command with `env` added to the environment. All that it prints is in `.stdout`."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert not (check and result.returncode), result.stdout[-6000:]
    return result


def run_workflow(folder, study, *arguments, check=True, env=None, root=ROOT):
    """Run a study. Its results are then under `folder / "results" / study["study"]`."""
    return execute(workflow_command(folder, study, *arguments, root=root), check=check, env=env)


def jobs_in(output):
    """How many jobs of each rule a run's output announces."""
    return Counter(re.findall(r"^\s*(?:local)?(?:rule|checkpoint) (\w+):$", output, re.MULTILINE))


def planned_jobs(folder, study, *arguments, root=ROOT):
    """The jobs that a run would do, counted by rule."""
    return jobs_in(run_workflow(folder, study, *arguments, "--dry-run", root=root).stdout)


def wait_until(condition, process):
    """Wait for something that a running process is bound to bring about."""
    while not condition():
        assert process.poll() is None, "the process ended first"
        time.sleep(0.01)


def copy_checkout(folder):
    """What a user's clone holds of the product, with its files' dates."""
    for name in ("envs", "profiles", "rules", "scripts", "stan", "studies", "twostep"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml", "pyproject.toml", "LICENSE"):
        shutil.copy2(ROOT / name, folder)
    return folder


def can_mount():
    return (
        bool(shutil.which("unshare"))
        and not execute(
            ["unshare", "--mount", "mount", "-t", "tmpfs", "none", "/mnt"], check=False
        ).returncode
    )
