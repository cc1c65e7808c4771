# From a data set's files to checked trials and covariates, for any task.


# The data is no output: studies share it, and Snakemake would lock and delete it. The marker is
# temporary, so that missing data is fetched whenever the reader has to run.
rule download:
    output:
        temp(touch(DATASET / DOWNLOADED)),
    log:
        LOGS / "{dataset}/download.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        download=lambda w: STUDY.task.reader.download(PLAN.entry(w)),
    script:
        "../scripts/download.py"


# The user's files are tracked by content and not as inputs: dates miss a file that was removed
# from a folder or replaced by an older one.
rule read_trials:
    input:
        unpack(PLAN.made_for_reader),
    output:
        **named(DATASET, [*Data, *layout.Quality, *layout.Sample]),
    log:
        LOGS / "{dataset}/read_trials.log",
    wildcard_constraints:
        dataset=SOURCE,
    priority: 100
    conda:
        ENVIRONMENT
    resources:
        **request(PLAN, reads_files=True),
    params:
        code=PLAN.code(f"{TASK}_read", *STUDY.task.folder.glob("*.csv")),
        entry=PLAN.entry,
        files=PLAN.input_digest,
        seed=lambda w: PLAN.seed("subsample")(w) if "subsample" in PLAN.entry(w) else 0,
        # Snakemake does not track a function of `input`, so moving the study reruns nothing.
        folder=lambda wildcards, input: str(STUDY.folder),
    script:
        f"../scripts/{TASK}_read.py"


rule take_split:
    input:
        unpack(PLAN.whole),
    output:
        **named(DATASET, Data),
    log:
        LOGS / "{dataset}/take_split.log",
    wildcard_constraints:
        dataset=rf"{SOURCE}\.[A-Za-z0-9_.-]+",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("take_split"),
        split=PLAN.split,
    script:
        "../scripts/take_split.py"


# Snakemake compares small files by content, so an unchanged digest reruns nothing.
checkpoint digest_data:
    input:
        **named(DATASET, Data),
    output:
        DATASET / layout.DIGEST,
    log:
        LOGS / "{dataset}/digest_data.log",
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("digest_data"),
    script:
        "../scripts/digest_data.py"
