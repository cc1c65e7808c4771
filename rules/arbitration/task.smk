# The stages that are particular to the task of Kim et al. (2019).

from twostep.tasks.arbitration import layout as arbitration


rule simulate_sessions:
    output:
        directory(DATASET / arbitration.SIMULATED),
    log:
        LOGS / "{dataset}/simulate_sessions.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, reads_files=True),
    params:
        code=PLAN.code("arbitration_simulate"),
        model=lambda w: STUDY.task.model("arbitration").to_dict(),
        size=lambda w: PLAN.entry(w)["simulate"],
        seed=PLAN.seed("simulate_sessions"),
    script:
        "../../scripts/arbitration_simulate.py"


rule measure_behaviour:
    input:
        **DATA,
    output:
        **named(DATASET, arbitration.Behaviour),
    log:
        LOGS / "{dataset}/measure_behaviour.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("arbitration_measures"),
    script:
        "../../scripts/arbitration_measures.py"


rule starting_likelihood:
    input:
        **DATA,
    output:
        DATASET / arbitration.STARTING_LIKELIHOOD,
    log:
        LOGS / "{dataset}/starting_likelihood.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("arbitration_start"),
        models=lambda w: {
            mode: STUDY.task.model(mode, {"mode": mode}).to_dict()
            for mode in ("replication", "corrected")
        },
    script:
        "../../scripts/arbitration_start.py"


rule weight_analysis:
    input:
        **DATA,
        **PLAN.focal(FitFile.trialwise, FitFile.diagnostics),
    output:
        **named(DATASET, arbitration.Weight),
    log:
        LOGS / "{dataset}/weight_analysis.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("arbitration_weight"),
        models=PLAN.models(STUDY.candidates),
    script:
        "../../scripts/arbitration_weight.py"


rule write_events:
    input:
        **DATA,
        **PLAN.focal(FitFile.trialwise, FitFile.diagnostics),
    output:
        directory(DATASET / arbitration.EVENTS_FOLDER),
    log:
        LOGS / "{dataset}/write_events.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN),
    params:
        code=PLAN.code("arbitration_events"),
        models=PLAN.models(STUDY.candidates),
    script:
        "../../scripts/arbitration_events.py"


rule recover_effects:
    input:
        **DATA,
        **named(FIT, [FitFile.posterior, FitFile.diagnostics]),
    output:
        **named(DATASET, arbitration.Effects),
    log:
        LOGS / "{dataset}/recover_effects_{model}.log",
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, resources.simulating),
    params:
        code=PLAN.code("arbitration_effects"),
        model=PLAN.model,
        settings={"simulations": SETTINGS.checks.simulations},
        seed=PLAN.seed("recover_effects"),
    script:
        "../../scripts/arbitration_effects.py"
