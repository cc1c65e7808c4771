# Fitting by the default sampler: a job per fit.


rule fit_mcmc:
    input:
        **DATA,
    output:
        **named(FIT, FitFile),
    log:
        LOGS / "{dataset}/{model}/fit.log",
    conda:
        ENVIRONMENT
    threads: lambda w: resources.fit_threads(PLAN, w.dataset)
    resources:
        **request(PLAN, resources.fitting),
    params:
        **PROBLEM,
        model=PLAN.model,
        code=PLAN.code("fit_mcmc"),
        settings=asdict(SETTINGS.mcmc),
        seed=lambda w: STUDY.seed("fit", w.dataset, w.model),
    script:
        "../scripts/fit_mcmc.py"
