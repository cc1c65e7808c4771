# What rests on the focal model: predictive checks, its bonus and its correlations.


rule check_stay:
    input:
        **DATA,
        **PLAN.focal(FitFile.posterior, FitFile.diagnostics),
    output:
        **named(DATASET, daw.StayCheck),
    log:
        LOGS / "{dataset}/check_stay.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.simulating),
    params:
        code=PLAN.code("check_stay"),
        models=PLAN.models(STUDY.candidates),
        constants=PLAN.constants,
        settings={
            "simulations": SETTINGS.checks.simulations,
            "regressions": SETTINGS.checks.regressions,
        },
        seed=PLAN.seed("check_stay"),
    script:
        "../../scripts/check_stay.py"


rule check_lagged:
    input:
        **DATA,
        **PLAN.focal(FitFile.posterior, FitFile.diagnostics),
    output:
        **named(DATASET, daw.LaggedCheck),
    log:
        LOGS / "{dataset}/check_lagged.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.simulating),
    params:
        code=PLAN.code("check_lagged"),
        models=PLAN.models(STUDY.candidates),
        constants=PLAN.constants,
        settings={"simulations": SETTINGS.checks.simulations, "lags": LAGS},
        seed=PLAN.seed("check_lagged"),
    script:
        "../../scripts/check_lagged.py"


rule bonus_ratio:
    input:
        **PLAN.focal(FitFile.subjects, FitFile.trialwise, FitFile.diagnostics),
    output:
        DATASET / daw.BONUS_RATIO,
    log:
        LOGS / "{dataset}/bonus_ratio.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("bonus_ratio"),
        models=PLAN.models(STUDY.candidates),
    script:
        "../../scripts/bonus_ratio.py"


rule correlations:
    input:
        **DATA,
        **PLAN.focal(FitFile.subjects, FitFile.diagnostics),
        stay=DATASET / daw.STAY_SUBJECTS,
    output:
        DATASET / daw.CORRELATIONS,
    log:
        LOGS / "{dataset}/correlations.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("correlations"),
        models=PLAN.models(STUDY.candidates),
    script:
        "../../scripts/correlations.py"
