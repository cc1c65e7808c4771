# Checks and helpers for reading two-step data.

from twostep.tasks.daw.data.settings import download_of, entry_problems, input_digest

ENTRY_PROBLEMS = [
    problem
    for source in STUDY.sources
    for problem in entry_problems(source, STUDY.reading(source))
]
if ENTRY_PROBLEMS:
    raise WorkflowError(
        "\n  ".join(["Please correct the study file:", *ENTRY_PROBLEMS])
    )


def download_settings(wildcards):
    return download_of(STUDY.entry(wildcards.source))


def made_for_reader(wildcards):
    if STUDY.entry(wildcards.source)["format"] == "simulated":
        return {"twin": OUT / wildcards.source / "raw.csv"}
    if download_settings(wildcards):
        return {"download": OUT / wildcards.source / "downloaded"}
    return {}


def reader_digest(wildcards):
    """Snakemake asks again just before the job starts, so a download counts as it arrived."""
    return input_digest(STUDY.reading(wildcards.source), STUDY.folder)


def subsample_seed(wildcards):
    drawn = "subsample" in STUDY.entry(wildcards.source)
    return STUDY.seed("subsample", wildcards.source) if drawn else 0
