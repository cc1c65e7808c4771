from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/data.smk"
include: f"rules/{TASK}/task.smk"
include: "rules/fit.smk"
include: "rules/compare.smk"
include: "rules/recovery.smk"
include: "rules/report.smk"


# Data that were read before are read again first, if need be. Only then are the other jobs
# planned, so that data which come out the same leave their fits alone.
rule all:
    default_target: True
    input:
        lambda wildcards: (
            [checkpoints.digest_data.get(dataset=name).output[0] for name in DIGESTED]
            + [*RESULTS, OUT / layout.REPORT]
        ),


onstart:
    guards.begin(OUT)


onerror:
    logger.error(
        "\nThe study is not finished. Unless you stopped it yourself, the cause stands above and "
        f"in the job's log under {LOGS}. To go on, run the same command again: finished jobs are "
        "kept.\n"
    )
