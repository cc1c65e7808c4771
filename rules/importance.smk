# Fitting by importance sampling: one job, or a pilot, `importance.blocks` blocks and a last step.

BLOCKS = SETTINGS.importance.blocks or 1
PILOT = PIECES / "pilot.pickle"


rule fit_pilot:
    input:
        **LIKELIHOOD,
    output:
        temp(PILOT),
    log:
        LOGS / "{dataset}/{model}/pilot.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.fitting),
    params:
        **PROBLEM,
        code=PLAN.code("fit_importance"),
        settings=IMPORTANCE,
        seed=lambda w: STUDY.seed("fit", w.dataset, w.model),
        step="pilot",
    script:
        "../scripts/fit_importance.py"


rule fit_block:
    input:
        **LIKELIHOOD,
        pilot=PILOT,
    output:
        temp(PIECES / "block{number}of{blocks}.pickle"),
    log:
        LOGS / "{dataset}/{model}/block{number}of{blocks}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.fitting),
    params:
        **PROBLEM,
        code=PLAN.code("fit_importance"),
        settings=IMPORTANCE,
        seed=lambda w: STUDY.seed("fit", w.dataset, w.model),
        step="block",
    script:
        "../scripts/fit_importance.py"


rule fit_importance:
    input:
        **LIKELIHOOD,
        pilot=PILOT if BLOCKS > 1 else [],
        blocks=[
            PIECES / f"block{n+1}of{BLOCKS}.pickle"
            for n in range(BLOCKS)
            if BLOCKS > 1
        ],
    output:
        **named(FIT, FitFile),
    log:
        LOGS / "{dataset}/{model}/fit.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.fitting),
    params:
        **PROBLEM,
        code=PLAN.code("fit_importance"),
        settings=IMPORTANCE,
        seed=lambda w: STUDY.seed("fit", w.dataset, w.model),
        step="finish",
    script:
        "../scripts/fit_importance.py"
