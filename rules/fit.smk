# Fitting, for any task.

from twostep.fitting import build

PIECES = FIT / "pieces"
PROBLEM = {"model": PLAN.model, "constants": PLAN.constants, "priors": SETTINGS.priors}
IMPORTANCE = {"ess": SETTINGS.importance.ess, "draws": SETTINGS.importance.draws}
DATA_CHECKED = OUT / "stan/data_checked"

# Snakemake checks no setting downstream of a job that will run, even past an ancient input,
# and would keep old fits. So this rule exists only until it has run.
if DATA_CHECKED.exists():
    DATA_CHECKED = ancient(DATA_CHECKED)
else:

    rule check_data:
        """Holds the first compilation back until every file has been read without a fault."""
        input:
            [
                OUT / source / Data.dataset
                for source in STUDY.sources
                if not STUDY.task.reader.simulation(STUDY.entry(source))
            ],
        output:
            touch(DATA_CHECKED),
        log:
            LOGS / "check_data.log",
        localrule: True


rule compile:
    input:
        DATA_CHECKED,
    output:
        EXECUTABLE,
    log:
        LOGS / "compile.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.compiling),
    params:
        source=build.digest(build.source(ROOT / "stan", STUDY.task.name, "evaluate")),
        task=STUDY.task.name,
        program="evaluate",
    script:
        "../scripts/compile.py"


include: f"{SETTINGS.method}.smk"
