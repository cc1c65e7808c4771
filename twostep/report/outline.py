"""The sections that suit any task. Each function returns none where its section does not apply."""

from collections.abc import Sequence

from twostep.report.section import Section, files_of, fit_files
from twostep.study.study import Study


def all_fits(study: Study, datasets: list[str]) -> list[tuple[str, str]]:
    return [(dataset, model) for dataset in datasets for model in study.models_of(dataset)]


def focal_fits(study: Study, datasets: list[str]) -> list[tuple[str, str]]:
    return [(dataset, model) for dataset in datasets if (model := study.focal_model(dataset))]


def fitted(study: Study, datasets: list[str], at_least: int = 1) -> list[str]:
    return [dataset for dataset in datasets if len(study.models_of(dataset)) >= at_least]


def has_covariates(study: Study, dataset: str) -> bool:
    return bool(study.entry(dataset).get("covariates"))


def data_quality(study: Study) -> list[Section]:
    inputs = files_of(study.sources, "dataset.json", "quality.csv", "exclusions.csv")
    inputs += files_of([s for s in study.sources if study.entry(s).get("subsample")], "balance.csv")
    builder = "twostep.report.quality:data_quality"
    return [Section("data", "Data quality", builder, study.sources, inputs, ["data_quality"])]


def diagnostics(study: Study) -> list[Section]:
    datasets = fitted(study, study.datasets)
    inputs = fit_files(all_fits(study, datasets))
    builder = "twostep.report.diagnostics:diagnostics"
    section = Section(
        "diagnostics", "Can the fits be trusted?", builder, datasets, inputs, ["diagnostics"]
    )
    return [section] if datasets else []


def model_definitions(
    study: Study, table: str = "models", constants: dict[str, str] | None = None
) -> list[Section]:
    """`constants` maps each family that uses any to the prefix of its own. By default, all do."""
    builder = "twostep.report.definitions:model_definitions"
    inputs = fit_files(all_fits(study, study.datasets))
    options = {"prefixes": constants or {model.family: "" for model in study.models.values()}}
    section = Section("models", "The models", builder, [], inputs, [table], options=options)
    return [section] if study.models else []


def comparison(
    study: Study, datasets: list[str], table: str = "comparison", figure: str = "comparison"
) -> list[Section]:
    datasets = fitted(study, datasets, at_least=2)
    inputs = files_of(datasets, "comparison.csv", "comparison.json")
    inputs += fit_files(all_fits(study, datasets))
    builder = "twostep.report.comparison:comparison"
    title = "Which model do the data prefer?"
    return (
        [Section("models", title, builder, datasets, inputs, [table], [figure])] if datasets else []
    )


def random_effects(
    study: Study, datasets: list[str], name: str = "model_selection"
) -> list[Section]:
    datasets = fitted(study, datasets, at_least=2)
    inputs = files_of(datasets, "model_selection.csv", "model_selection.json")
    inputs += fit_files(all_fits(study, datasets))
    builder = "twostep.report.comparison:random_effects"
    title = "Do subjects differ in their model?"
    wanted = datasets and study.settings["analyses"]["random_effects"]
    return [Section("models", title, builder, datasets, inputs, [name], [name])] if wanted else []


def group_parameters(
    study: Study,
    datasets: list[str],
    table: str = "group_parameters",
    figure: str = "group_means",
    parameters: Sequence[str] = (),
    title: str = "Group parameters",
) -> list[Section]:
    """The focal model's group level. The figure shows those of `parameters` it has, else all."""
    datasets = fitted(study, datasets)
    inputs = fit_files(focal_fits(study, datasets), "group.csv", "posterior.nc")
    builder = "twostep.report.parameters:group_parameters"
    options = {"parameters": list(parameters)}
    section = Section("models", title, builder, datasets, inputs, [table], [figure], options)
    return [section] if datasets else []


def subject_parameters(
    study: Study, datasets: list[str], name: str = "subject_parameters"
) -> list[Section]:
    datasets = fitted(study, datasets)
    inputs = fit_files(focal_fits(study, datasets), "subjects.csv")
    builder = "twostep.report.parameters:subject_parameters"
    title = "Parameters of the subjects"
    return [Section("models", title, builder, datasets, inputs, [name], [name])] if datasets else []


def covariate_effects(study: Study) -> list[Section]:
    datasets = [d for d in fitted(study, study.datasets) if has_covariates(study, d)]
    inputs = fit_files(all_fits(study, datasets), "group.csv", "contrasts.csv")
    inputs += files_of(datasets, "dataset.json")
    builder = "twostep.report.covariates:covariate_effects"
    tables, figures = ["covariate_effects", "group_contrasts"], ["covariate_effects"]
    section = Section("models", "Covariates and groups", builder, datasets, inputs, tables, figures)
    return [section] if datasets else []


def parameter_recovery(
    study: Study, datasets: list[str], name: str = "parameter_recovery"
) -> list[Section]:
    datasets = fitted(study, datasets)
    files = ("parameter_pairs.csv", "parameters.csv", "parameters.json")
    inputs = files_of(datasets, *(f"recovery/{file}" for file in files))
    inputs += fit_files(focal_fits(study, datasets))
    builder = "twostep.report.recovery:parameter_recovery"
    section = Section("robustness", "Parameter recovery", builder, datasets, inputs, [name], [name])
    return [section] if datasets and study.settings["analyses"]["parameter_recovery"] else []


def model_recovery(
    study: Study, datasets: list[str], name: str = "model_recovery"
) -> list[Section]:
    datasets = fitted(study, datasets, at_least=2)
    files = ("confusion.csv", "false_effects.csv", "models.json")
    inputs = files_of(datasets, *(f"recovery/{file}" for file in files))
    inputs += fit_files(all_fits(study, datasets))
    builder = "twostep.report.recovery:model_recovery"
    tables = [name, "false_effects"]
    section = Section("robustness", "Model recovery", builder, datasets, inputs, tables, [name])
    return [section] if datasets and study.settings["analyses"]["model_recovery"] else []
