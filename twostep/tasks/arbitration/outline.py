"""The report of an arbitration study. Read while the Snakefile is parsed."""

from twostep.report import outline
from twostep.report.section import Section, files_of, fit_files
from twostep.study.study import Study
from twostep.tasks.arbitration.catalogue import is_arbitrated

_REPORT = "twostep.tasks.arbitration.report"
WEIGHT_FILES = ("conditions", "anova", "switching", "switching_anova")


def _behaviour(datasets: list[str]) -> list[Section]:
    inputs = files_of(datasets, "anova.csv", "conditions.csv", "scores.csv", "t_tests.csv")

    def section(title: str, name: str, tables: list[str]) -> Section:
        builder = f"{_REPORT}.behaviour:{name}"
        return Section("behaviour", title, builder, datasets, inputs, tables, [name])

    return [
        Section("data", "The task", f"{_REPORT}.design:design", figures=["task"]),
        section("Choice optimality", "optimality", ["optimality_anova"]),
        section("Choice switching", "switching", ["switching_tests"]),
        section("Bias of the first choice", "choice_bias", ["worked_example"]),
        Section(
            "behaviour",
            "All measures by condition",
            f"{_REPORT}.behaviour:all_measures",
            datasets,
            inputs,
            ["condition_means", "anova"],
        ),
    ]


def arbitrated(study: Study) -> list[str]:
    """The data sets whose focal model has a weight that varies."""
    fits = outline.focal_fits(study, study.datasets)
    return [dataset for dataset, model in fits if is_arbitrated(study.models[model])]


def _weight_inputs(study: Study) -> list[str]:
    datasets = arbitrated(study)
    files = files_of(datasets, *(f"weight/{name}.csv" for name in WEIGHT_FILES))
    return files + fit_files(outline.focal_fits(study, datasets))


def _fitted(study: Study) -> list[Section]:
    datasets = outline.fitted(study, study.datasets)
    focal, fits = outline.focal_fits(study, datasets), outline.all_fits(study, datasets)
    effects = [f"{d}/effects/{m}/{name}.csv" for d, m in fits for name in ("subjects", "summary")]
    sections = [
        Section(
            "models",
            "Each subject's estimates",
            f"{_REPORT}.fits:estimates",
            datasets,
            fit_files(focal, "subjects.csv"),
            ["subject_estimates"],
        ),
        Section(
            "models",
            "The model-based weight",
            f"{_REPORT}.weight:weight",
            arbitrated(study),
            _weight_inputs(study),
            ["weight_anova", "switching_by_weight"],
            ["weight"],
        ),
        Section(
            "models",
            "Regressors for imaging",
            f"{_REPORT}.fits:regressors",
            datasets,
            files_of(datasets, "events") + fit_files(focal),
        ),
        Section(
            "checks",
            "Do the models' agents show the subjects' effects?",
            f"{_REPORT}.effects:effect_recovery",
            datasets,
            effects + fit_files(fits),
            ["effect_recovery"],
            ["effect_recovery"],
        ),
    ]
    return [section for section in sections if section.datasets]


def _replication(study: Study) -> list[Section]:
    datasets = [name for name in study.datasets if "simulate" not in study.entry(name)]
    inputs = files_of(datasets, "dataset.json", "anova.csv", "t_tests.csv") + _weight_inputs(study)
    inputs += files_of(outline.fitted(study, datasets), "starting_likelihood.csv")
    builder = f"{_REPORT}.replication:replication"
    section = Section(
        "replication", "Beside the published figures", builder, datasets, inputs, ["replication"]
    )
    return [section] if datasets else []


def sections(study: Study) -> list[Section]:
    datasets = study.datasets
    return [
        *outline.data_quality(study),
        *outline.diagnostics(study),
        *_behaviour(datasets),
        *outline.model_definitions(study),
        *outline.comparison(study, datasets),
        *outline.random_effects(study, datasets),
        *outline.group_parameters(study, datasets),
        *outline.subject_parameters(study, datasets),
        *outline.covariate_effects(study),
        *_fitted(study),
        *outline.parameter_recovery(study, datasets),
        *outline.model_recovery(study, datasets),
        *_replication(study),
    ]
