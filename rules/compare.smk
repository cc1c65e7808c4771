# Model comparison and influential people, for any task and after either method.


rule score_fit:
    input:
        **DATA,
        posterior=FIT / FitFile.posterior,
    output:
        **named(FIT, Scores),
    log:
        LOGS / "{dataset}/{model}/score.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.scoring),
    params:
        **PROBLEM,
        code=PLAN.code("score_fit"),
        model=PLAN.model,
        settings={"loo_draws": SETTINGS.checks.loo_draws},
        seed=PLAN.seed("score"),
    script:
        "../scripts/score_fit.py"


rule compare_models:
    input:
        **DATA,
        **PLAN.fits(STUDY.models_of, *Scores, FitFile.diagnostics),
    output:
        **named(DATASET, layout.Comparison),
    log:
        LOGS / "{dataset}/compare_models.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("compare_models"),
        models=PLAN.models(STUDY.models_of),
    script:
        "../scripts/compare_models.py"


rule model_selection:
    input:
        **DATA,
        **PLAN.fits(STUDY.models_of, Scores.evidence, FitFile.diagnostics),
    output:
        **named(DATASET, layout.Selection),
    log:
        LOGS / "{dataset}/model_selection.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("model_selection"),
        models=lambda w: STUDY.models_of(w.dataset),
        seed=PLAN.seed("model_selection"),
    script:
        "../scripts/model_selection.py"


rule parameter_influence:
    input:
        **DATA,
        **PLAN.focal(FitFile.posterior, FitFile.diagnostics),
    output:
        DATASET / layout.INFLUENCE,
    log:
        LOGS / "{dataset}/parameter_influence.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.refitting),
    params:
        **PROBLEM,
        code=PLAN.code("parameter_influence"),
        models=PLAN.models(STUDY.candidates),
        settings=asdict(SETTINGS.mcmc),
        seed=PLAN.seed("parameter_influence"),
    script:
        "../scripts/parameter_influence.py"
