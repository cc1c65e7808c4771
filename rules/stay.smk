# The stay analyses, which need no model.


rule stay_subjects:
    input:
        **CHOICES,
    output:
        OUT / "{dataset}/stay/subjects.csv",
    log:
        LOGS / "{dataset}/stay_subjects.log",
    conda:
        ENVIRONMENT
    params:
        code=code("stay_subjects"),
    script:
        "../scripts/stay_subjects.py"


rule stay_regression:
    input:
        **CHOICES,
        covariates=LIKELIHOOD["covariates"],
    output:
        regression=OUT / "{dataset}/stay/regression.csv",
        influence=OUT / "{dataset}/stay/influence.csv",
    log:
        LOGS / "{dataset}/stay_regression.log",
    conda:
        ENVIRONMENT
    params:
        code=code("stay_regression"),
    script:
        "../scripts/stay_regression.py"


rule correlations:
    input:
        stay=rules.stay_subjects.output[0],
        dataset=CHOICES["dataset"],
        parameters=focal("subjects.csv"),
        diagnostics=focal("diagnostics.json"),
    output:
        OUT / "{dataset}/correlations.csv",
    log:
        LOGS / "{dataset}/correlations.log",
    conda:
        ENVIRONMENT
    params:
        code=code("correlations"),
        model=focal_model_of,
    script:
        "../scripts/correlations.py"


rule better_regressions:
    input:
        **CHOICES,
        covariates=LIKELIHOOD["covariates"],
    output:
        lagged=OUT / "{dataset}/stay/lagged.csv",
        corrected=OUT / "{dataset}/stay/corrected.csv",
        slowing=OUT / "{dataset}/stay/slowing.csv",
        slowing_subjects=OUT / "{dataset}/stay/slowing_subjects.csv",
        verdict=OUT / "{dataset}/stay/better.json",
    log:
        LOGS / "{dataset}/better_regressions.log",
    conda:
        ENVIRONMENT
    params:
        code=code("better_regressions"),
        lags=SETTINGS["lags"],
    script:
        "../scripts/better_regressions.py"
