# The study, and the names that the rules of every stage use.

import sys
from dataclasses import asdict
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).resolve().parent
# The library lies beside the Snakefile in a checkout, and around it in an installed wheel.
if (ROOT / "twostep").is_dir():
    sys.path.insert(0, str(ROOT))
else:
    sys.path.append(str(ROOT.parents[1]))

from twostep import layout
from twostep.errors import InputError
from twostep.layout import Data, FitFile, Scores
from twostep.study.load import read_study
from twostep.workflow import guards, resources
from twostep.workflow.plan import DOWNLOADED, Plan, named
from twostep.workflow.resources import request

STUDY_FILES = [Path(file).resolve() for file in workflow.configfiles]

# A study inherits nothing from the demo, so the demo is read only when there is no study.
if not STUDY_FILES and "datasets" not in config:
    STUDY_FILES = [ROOT / "config.yaml"]

    configfile: STUDY_FILES[0]


try:
    STUDY = read_study(config, STUDY_FILES)
    PLAN = Plan(STUDY, ROOT)
    if workflow.is_main_process:
        guards.check_start(STUDY, PLAN.out, bool({"--forceall", "-F"} & set(sys.argv)))
except InputError as error:
    raise WorkflowError(str(error)) from None

SETTINGS = STUDY.settings
TASK = STUDY.task.folder.name
ENVIRONMENT = str(ROOT / "envs/environment.yaml")
OUT = PLAN.out
LOGS = OUT / "logs"
DATASET = OUT / "{dataset}"
FIT = DATASET / layout.FIT
DIGESTED = PLAN.digested()
RESULTS = PLAN.paths(PLAN.results)
SOURCE = r"[A-Za-z0-9_-]+"

# The inputs of every job that analyses trials. Their digest, and not their date, tells a change.
DATA = {file.name: ancient(DATASET / file) for file in Data} | {
    "digest": DATASET / layout.DIGEST
}


wildcard_constraints:
    dataset=r"(?!(?:tables|captions)/)[A-Za-z0-9_.-]+",
    model=r"[A-Za-z0-9_-]+",
    number=r"\d+",
