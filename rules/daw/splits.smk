# Comparisons between the halves of a data set, and between separate sessions.


rule half_reliability:
    input:
        unpack(PLAN.splits(halves_of, STUDY.candidates, daw.STAY_SUBJECTS)),
        comparisons=PLAN.comparisons,
        dataset=DATASET / Data.dataset,
    output:
        **named(DATASET, daw.HalfReliability),
    log:
        LOGS / "{dataset}/half_reliability.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("reliability"),
        labels=["the first half", "the second half"],
        models=lambda w: STUDY.candidates(w.dataset),
    script:
        "../../scripts/reliability.py"


rule session_reliability:
    input:
        unpack(PLAN.splits(STUDY.sessions, STUDY.candidates, daw.STAY_SUBJECTS)),
        comparisons=PLAN.comparisons,
        dataset=DATASET / Data.dataset,
    output:
        **named(DATASET, daw.SessionReliability),
    log:
        LOGS / "{dataset}/session_reliability.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("reliability"),
        labels=lambda w: [
            f"session {label}" for label in STUDY.sessions(w.dataset).values()
        ],
        models=lambda w: STUDY.candidates(w.dataset),
    script:
        "../../scripts/reliability.py"


rule session_contrasts:
    input:
        unpack(PLAN.splits(STUDY.sessions, STUDY.models_of, daw.STAY_SUBJECTS)),
        dataset=DATASET / Data.dataset,
    output:
        **named(DATASET, daw.SessionContrasts),
    log:
        LOGS / "{dataset}/session_contrasts.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("session_contrasts"),
        labels=lambda w: list(STUDY.sessions(w.dataset).values()),
        models=lambda w: STUDY.models_of(w.dataset),
    script:
        "../../scripts/session_contrasts.py"
