"""The sections that suit any task. Read while the Snakefile is parsed."""

from collections.abc import Callable, Sequence
from functools import partial

from twostep import layout, report
from twostep.equations.model import Model
from twostep.layout import Comparison, Data, FitFile, Quality, Sample, Scores, recovery_runs
from twostep.report.section import Section, files_of, fit_files
from twostep.study.study import Study


def focal_files(study: Study, datasets: list[str], *files: str) -> list[str]:
    """Files of each fit that may be the focal one, and the comparisons that tell which it is."""
    fits = [(dataset, model) for dataset in datasets for model in study.candidates(dataset)]
    deciders = [name for dataset in datasets for name in study.deciders(dataset)]
    return fit_files(fits, *files) + files_of(deciders, Comparison.table)


def may_have(study: Study, datasets: list[str], feature: Callable[[Model], bool]) -> list[str]:
    """The data sets whose focal model may turn out to have a feature."""
    return [d for d in datasets if any(feature(study.models[m]) for m in study.candidates(d))]


def with_covariates(study: Study) -> list[str]:
    return [dataset for dataset in study.datasets if study.entry(dataset).get("covariates")]


def data_quality(study: Study) -> Section:
    sources = study.sources
    inputs = files_of(sources, Data.dataset, *Quality)
    inputs += files_of([s for s in sources if study.entry(s).get("subsample")], Sample.balance)
    title, tables = "Data quality", ["data_quality"]
    return Section("data", title, lambda: report.quality.data_quality, sources, inputs, tables)


def diagnostics(study: Study) -> Section:
    title, datasets = "Can the fits be trusted?", study.fitted(study.datasets)
    inputs, name = fit_files(study.fits(datasets)), "diagnostics"
    return Section(name, title, lambda: report.diagnostics.diagnostics, datasets, inputs, [name])


def chance(study: Study) -> Section:
    title, datasets = "Do people choose better than chance?", study.fitted(study.datasets)
    inputs = focal_files(study, datasets, Scores.loo)
    return Section(
        "diagnostics", title, lambda: report.diagnostics.chance, datasets, inputs, ["chance"]
    )


def model_definitions(study: Study, table: str = "models") -> Section:
    return Section(
        "models",
        "The models",
        lambda: report.definitions.model_definitions,
        [],
        fit_files(study.fits(study.datasets)),
        [table],
        general=bool(study.models),
    )


def comparison(
    study: Study, datasets: list[str], table: str = "comparison", figure: str = "comparison"
) -> Section:
    title, datasets = "Which model do the data prefer?", study.fitted(datasets, at_least=2)
    inputs = files_of(datasets, *Comparison) + fit_files(study.fits(datasets))
    return Section(
        "models", title, lambda: report.comparison.comparison, datasets, inputs, [table], [figure]
    )


def random_effects(study: Study, datasets: list[str]) -> Section:
    datasets = study.fitted(datasets, at_least=2) if study.settings.analyses.random_effects else []
    inputs = files_of(datasets, *layout.Selection) + fit_files(study.fits(datasets), *Scores)
    title, names = "Do subjects differ in their model?", ["model_selection"]
    return Section(
        "models", title, lambda: report.comparison.random_effects, datasets, inputs, names, names
    )


def group_parameters(
    study: Study,
    datasets: list[str],
    table: str = "group_parameters",
    figure: str = "group_means",
    parameters: Sequence[str] = (),
    title: str = "Group parameters",
) -> Section:
    """The focal model's group level. The figure shows those of `parameters` it has, else all."""
    return Section(
        "models",
        title,
        lambda: partial(report.parameters.group_parameters, parameters=parameters),
        study.fitted(datasets),
        focal_files(study, datasets, FitFile.group, FitFile.posterior, Scores.loo),
        [table],
        [figure],
    )


def _has_pairs(model: Model) -> bool:
    return len(model.free) > 1


def parameter_correlations(study: Study, datasets: list[str]) -> Section:
    title, names = "Correlations between parameters", ["parameter_correlations"]
    datasets = may_have(study, datasets, _has_pairs) if study.settings.correlated else []
    inputs = focal_files(study, datasets, FitFile.correlations, Scores.loo)
    section = partial(Section, "models", title, needs=_has_pairs)
    return section(lambda: report.parameters.correlations, datasets, inputs, names, names)


def subject_parameters(study: Study, datasets: list[str]) -> Section:
    title, names = "Parameters of the subjects", ["subject_parameters"]
    datasets = study.fitted(datasets)
    inputs = focal_files(study, datasets, FitFile.subjects, Scores.loo)
    return Section(
        "models",
        title,
        lambda: report.parameters.subject_parameters,
        datasets,
        inputs,
        names,
        names,
    )


def covariate_effects(study: Study) -> Section:
    datasets = study.fitted(with_covariates(study))
    inputs = fit_files(study.fits(datasets), FitFile.group, FitFile.contrasts)
    inputs += files_of(datasets, Data.dataset, layout.INFLUENCE)
    return Section(
        "models",
        "Covariates and groups",
        lambda: report.covariates.covariate_effects,
        datasets,
        inputs + focal_files(study, datasets, Scores.loo),
        ["covariate_effects", "group_contrasts"],
        ["covariate_effects"],
    )


def recovery(study: Study, datasets: list[str]) -> list[Section]:
    wanted, sizes = study.settings.analyses, study.settings.recovery
    fitted, compared = study.fitted(datasets), study.fitted(datasets, at_least=2)
    parameters = *layout.ParameterRecovery, *recovery_runs("parameter", sizes.parameter_datasets)
    models = *layout.ModelRecovery, *recovery_runs("model", sizes.model_datasets)
    return [
        Section(
            "robustness",
            "Parameter recovery",
            lambda: report.recovery.parameter_recovery,
            fitted if wanted.parameter_recovery else [],
            files_of(fitted, *parameters) + focal_files(study, fitted),
            ["parameter_recovery"],
            ["parameter_recovery"],
        ),
        Section(
            "robustness",
            "Model recovery",
            lambda: report.recovery.model_recovery,
            compared if wanted.model_recovery else [],
            files_of(compared, *models) + fit_files(study.fits(compared)),
            ["model_recovery", "false_effects"],
            ["model_recovery"],
        ),
    ]
