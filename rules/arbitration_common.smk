# Checks and helpers for the rules of the arbitration task.

from twostep.tasks.arbitration.outline import WEIGHT_FILES, sections
from twostep.tasks.arbitration.source import (
    MANIFEST,
    download_of,
    input_digest,
    is_download,
    study_problems,
)
from twostep.study.schema import SCHEMAS


include: "common_stay.smk"


if study_problems(STUDY):
    raise WorkflowError(
        "\n  ".join(["Please correct the study file:", *study_problems(STUDY)])
    )

SECTIONS = sections(STUDY)
MODEL_SCHEMA = SCHEMAS / "arbitration_model.yaml"
AT_FOCAL_FIT = {
    **CHOICES,
    "trialwise": focal("trialwise.csv"),
    "diagnostics": focal("diagnostics.json"),
}


def download_settings(wildcards):
    return download_of(STUDY.entry(wildcards.source))


def made_for_reader(wildcards):
    entry = STUDY.entry(wildcards.source)
    if "simulate" in entry:
        return {"raw": OUT / wildcards.source / "raw"}
    if is_download(entry):
        return {"download": OUT / wildcards.source / "downloaded"}
    return {}


def reader_digest(wildcards):
    return input_digest(STUDY.reading(wildcards.source), STUDY.folder)
