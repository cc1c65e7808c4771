# Fitting by NUTS: a Stan program per model, and a job per chain.

CHAIN = FIT / "pieces/chain{number}.npz"


rule compile:
    output:
        program=OUT / "stan/{model}.stan",
        sampler=OUT / "stan/{model}",
    log:
        LOGS / "compile_{model}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.compiling),
    params:
        code=PLAN.code("compile"),
        program=PLAN.stan_program,
    script:
        "../scripts/compile.py"


rule sample_chain:
    input:
        **DATA,
        sampler=rules.compile.output.sampler,
    output:
        CHAIN,
    log:
        LOGS / "{dataset}/{model}/chain{number}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.sampling_chain),
    params:
        **PROBLEM,
        model=PLAN.model,
        code=PLAN.code("sample_chain"),
        settings=asdict(SETTINGS.nuts),
        seed=lambda w: (STUDY.seed("fit", w.dataset, w.model) + int(w.number)) % 2**31,
    script:
        "../scripts/sample_chain.py"


rule join_chains:
    input:
        **DATA,
        chains=expand(
            CHAIN, number=range(1, SETTINGS.nuts.chains + 1), allow_missing=True
        ),
    output:
        **named(FIT, FitFile),
    log:
        LOGS / "{dataset}/{model}/fit.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.reading_draws),
    params:
        **PROBLEM,
        model=PLAN.model,
        # A chain that fails leaves no file, and so would not show that the old fit is out of date.
        code=[
            PLAN.code(script) for script in ("join_chains", "sample_chain", "compile")
        ],
        program=PLAN.stan_program,
        settings=asdict(SETTINGS.nuts),
        seed=PLAN.seed("fit"),
    script:
        "../scripts/join_chains.py"
