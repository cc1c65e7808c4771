# The stages that are particular to the two-step task.

from twostep.study.study import halves_of
from twostep.tasks.daw import layout as daw
from twostep.tasks.daw.report import PUBLISHED
from twostep.tasks.daw.settings import settings_of

LAGS = settings_of(STUDY).lags


include: "stay.smk"
include: "checks.smk"
include: "splits.smk"


rule simulate_twin:
    output:
        DATASET / daw.TWIN,
    log:
        LOGS / "{dataset}/simulate_twin.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, reads_files=True),
    params:
        code=PLAN.code("simulate_twin", PUBLISHED),
        model=lambda w: STUDY.task.model("M5").to_dict(),
        entry=lambda w: {
            key: PLAN.entry(w)[key] for key in ("twin", "n_subjects", "n_trials")
        },
        seed=PLAN.seed("twin"),
    script:
        "../../scripts/simulate_twin.py"
