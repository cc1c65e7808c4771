# The stay analyses, which need no model.


rule stay_subjects:
    input:
        **DATA,
    output:
        DATASET / daw.STAY_SUBJECTS,
    log:
        LOGS / "{dataset}/stay_subjects.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("stay_subjects"),
    script:
        "../../scripts/stay_subjects.py"


rule stay_regression:
    input:
        **DATA,
    output:
        regression=DATASET / daw.STAY_REGRESSION,
        influence=DATASET / daw.STAY_INFLUENCE,
    log:
        LOGS / "{dataset}/stay_regression.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("stay_regression"),
    script:
        "../../scripts/stay_regression.py"


rule better_regressions:
    input:
        **DATA,
    output:
        **named(DATASET, daw.Better),
    log:
        LOGS / "{dataset}/better_regressions.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("better_regressions"),
        lags=LAGS,
    script:
        "../../scripts/better_regressions.py"
