# Parameter and model recovery, for any task. The refits are by the default sampler.


rule recover_parameters:
    input:
        **DATA,
        **PLAN.focal(FitFile.posterior),
    output:
        DATASET / layout.RECOVERY_RUN.replace("{kind}", "parameter"),
    log:
        LOGS / "{dataset}/recovery/parameter{number}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.fitting),
    params:
        **PROBLEM,
        code=PLAN.code("recover_parameters"),
        models=PLAN.models(STUDY.candidates),
        settings=asdict(SETTINGS.mcmc),
        seed=PLAN.seed("recover_parameters"),
    script:
        "../scripts/recover_parameters.py"


rule summarise_parameter_recovery:
    input:
        **PLAN.focal(FitFile.diagnostics),
        runs=[
            DATASET / run
            for run in layout.recovery_runs(
                "parameter", SETTINGS.recovery.parameter_datasets
            )
        ],
    output:
        **named(DATASET, layout.ParameterRecovery),
    log:
        LOGS / "{dataset}/recovery/parameters.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("summarise_parameter_recovery"),
        models=lambda w: STUDY.candidates(w.dataset),
    script:
        "../scripts/summarise_parameter_recovery.py"


rule recover_models:
    input:
        **DATA,
        **PLAN.fits(STUDY.recovered_models, FitFile.posterior),
    output:
        DATASET / layout.RECOVERY_RUN.replace("{kind}", "model"),
    log:
        LOGS / "{dataset}/recovery/model{number}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.recovering_models),
    params:
        **PROBLEM,
        code=PLAN.code("recover_models"),
        models=PLAN.models(STUDY.recovered_models),
        settings={
            "ess": SETTINGS.recovery.ess or SETTINGS.mcmc.ess,
            "loo_draws": SETTINGS.checks.loo_draws,
        },
        seeds=lambda w: {
            name: STUDY.seed("recover_models", *w, name)
            for name in STUDY.recovered_models(w.dataset)
        },
    script:
        "../scripts/recover_models.py"


rule summarise_model_recovery:
    input:
        **PLAN.fits(STUDY.recovered_models, FitFile.diagnostics),
        runs=[
            DATASET / run
            for run in layout.recovery_runs("model", SETTINGS.recovery.model_datasets)
        ],
    output:
        **named(DATASET, layout.ModelRecovery),
    log:
        LOGS / "{dataset}/recovery/models.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("summarise_model_recovery"),
        models=PLAN.models(STUDY.recovered_models),
    script:
        "../scripts/summarise_model_recovery.py"
