# The simulated twins of the paper's data sets.

from twostep.tasks.daw.report import PUBLISHED


rule simulate_twin:
    input:
        executable=EXECUTABLE,
    output:
        OUT / "{source}/raw.csv",
    log:
        LOGS / "{source}/simulate_twin.log",
    conda:
        ENVIRONMENT
    params:
        code=code("simulate_twin", PUBLISHED),
        model=named_model(STUDY.task, "M5").to_dict(),
        entry=lambda w: {
            key: STUDY.entry(w.source)[key]
            for key in ("twin", "n_subjects", "n_trials")
        },
        seed=seed_for("twin"),
    script:
        "../scripts/simulate_twin.py"
