# The study, and the helpers that the rules of every stage use.

import sys
from pathlib import Path

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parent
# The library lies beside the Snakefile in a checkout, and around it in an installed wheel.
if (ROOT / "twostep").is_dir():
    sys.path.insert(0, str(ROOT))
else:
    sys.path.append(str(ROOT.parents[1]))

from twostep.errors import InputError
from twostep.workflow.fingerprint import fingerprint, module_file
from twostep.study.study import HALVES, load_study, named_model

STUDY_FILES = [Path(file).resolve() for file in workflow.configfiles]

# A study inherits nothing from the demo, so the demo is read only when there is no study.
if not STUDY_FILES and "datasets" not in config:
    STUDY_FILES = [ROOT / "config.yaml"]

    configfile: STUDY_FILES[0]


try:
    STUDY = load_study(config, STUDY_FILES[-1] if STUDY_FILES else None)
except InputError as error:
    raise WorkflowError(str(error)) from None

SETTINGS = STUDY.settings
OUT = Path("results", SETTINGS["study"])
LOGS = OUT / "logs"
FIT = OUT / "{dataset}/fits/{model}"
EXECUTABLE = OUT / "stan" / STUDY.task.name
ENVIRONMENT = str(ROOT / "envs/environment.yaml")


wildcard_constraints:
    source=r"[A-Za-z0-9_-]+",
    dataset=r"(?!(?:tables|captions)/)[A-Za-z0-9_.-]+",
    model=r"[A-Za-z0-9_-]+",
    number=r"\d+",


def code(script, *more):
    """A digest of a script and the library code that it runs, as a parameter of its rule.

    `more` names what no import shows: modules loaded by name, and files such as templates.
    """
    extra = [item if isinstance(item, Path) else module_file(item) for item in more]
    return fingerprint(ROOT / "scripts" / f"{script}.py", *extra)


def seed_for(step):
    return lambda wildcards: STUDY.seed(step, *wildcards)


def model_of(wildcards):
    return STUDY.models[wildcards.model].to_dict()


def kalman_of(wildcards):
    return STUDY.entry(wildcards.dataset).get("kalman")


# The inputs of every job that evaluates a likelihood; twostep.fitting.likelihood.load takes them.
LIKELIHOOD = {
    "executable": EXECUTABLE,
    "trials": OUT / "{dataset}/trials.csv",
    "covariates": OUT / "{dataset}/covariates.csv",
    "dataset": OUT / "{dataset}/dataset.json",
}
