# Fitting by NUTS: a job per chain.

SAMPLER = OUT / "stan" / f"{STUDY.task.name}_nuts"


rule compile_sampler:
    input:
        DATA_CHECKED,
    output:
        SAMPLER,
    log:
        LOGS / "compile_sampler.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.compiling),
    params:
        source=build.digest(build.source(ROOT / "stan", STUDY.task.name, "hierarchy")),
        task=STUDY.task.name,
        program="hierarchy",
    script:
        "../scripts/compile.py"


rule sample_chain:
    input:
        **LIKELIHOOD,
        sampler=SAMPLER,
    output:
        PIECES / "chain{number}.pickle",
    log:
        LOGS / "{dataset}/{model}/chain{number}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.sampling_chain),
    params:
        **PROBLEM,
        code=PLAN.code("sample_chain"),
        settings=asdict(SETTINGS.nuts),
        seed=lambda w: (STUDY.seed("fit", w.dataset, w.model) + int(w.number)) % 2**31,
    script:
        "../scripts/sample_chain.py"


rule join_chains:
    input:
        **LIKELIHOOD,
        chains=[PIECES / f"chain{n+1}.pickle" for n in range(SETTINGS.nuts.chains)],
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
        # A chain that fails leaves no file, and so would not show that the old fit is out of date.
        code=PLAN.code("join_chains"),
        sampling=[rules.sample_chain.params.code, rules.compile_sampler.params.source],
        settings=asdict(SETTINGS.nuts),
        seed=PLAN.seed("fit"),
    script:
        "../scripts/join_chains.py"
