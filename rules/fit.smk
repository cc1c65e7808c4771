# Fitting, for any task.

PROBLEM = {
    "constants": PLAN.constants,
    "priors": SETTINGS.priors,
    "correlated": SETTINGS.correlated,
}


include: f"{SETTINGS.method}.smk"


# Only on request, for those who run a Stan program themselves.
rule stan_data:
    input:
        **DATA,
    output:
        FIT / "stan_data.json",
    log:
        LOGS / "{dataset}/{model}/stan_data.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.reading_draws),
    params:
        **PROBLEM,
        model=PLAN.model,
        code=PLAN.code("stan_data"),
    script:
        "../scripts/stan_data.py"
