"""Where each result lies under results/<study>/. A task's own results are in its layout.py.

A class lists the files of one job. Its members' names are those of the rule's outputs.
"""

from enum import StrEnum

RECORD = "study.json"
REPORT = "report.html"
# Present from the start of a run that changes earlier results, until its report is written.
OUTDATED = "logs/outdated"

TABLE = "tables/{name}.csv"
CHAPTER = "captions/{name}.json"


class FigureFile(StrEnum):
    png = "figures/{name}.png"
    pdf = "figures/{name}.pdf"
    caption = "captions/{name}.rst"


# From here on, paths start in a data set's folder.

DIGEST = "digest.txt"
INFLUENCE = "influence.csv"
FIT = "fits/{model}"
RECOVERY_RUN = "recovery/runs/{kind}{number}.csv"


class Data(StrEnum):
    trials = "trials.csv"
    covariates = "covariates.csv"
    dataset = "dataset.json"


class Quality(StrEnum):
    exclusions = "exclusions.csv"
    quality = "quality.csv"


class Sample(StrEnum):
    balance = "balance.csv"
    ids = "subject_ids.txt"


class Comparison(StrEnum):
    table = "comparison.csv"
    verdict = "comparison.json"


class Selection(StrEnum):
    table = "model_selection.csv"
    verdict = "model_selection.json"


class ParameterRecovery(StrEnum):
    pairs = "recovery/parameter_pairs.csv"
    table = "recovery/parameters.csv"
    verdict = "recovery/parameters.json"


class ModelRecovery(StrEnum):
    confusion = "recovery/confusion.csv"
    effects = "recovery/false_effects.csv"
    verdict = "recovery/models.json"


# From here on, paths start in a fit's folder.


class FitFile(StrEnum):
    posterior = "posterior.nc"
    diagnostics = "diagnostics.json"
    group = "group.csv"
    correlations = "parameter_correlations.csv"
    subjects = "subjects.csv"
    subject_checks = "subject_checks.csv"
    contrasts = "contrasts.csv"
    trialwise = "trialwise.csv"


class Scores(StrEnum):
    loo = "loo.csv"
    evidence = "evidence.csv"


def fit_folder(dataset: str, model: str) -> str:
    return f"{dataset}/{FIT.format(model=model)}"


def recovery_runs(kind: str, count: int) -> list[str]:
    return [RECOVERY_RUN.format(kind=kind, number=number + 1) for number in range(count)]
