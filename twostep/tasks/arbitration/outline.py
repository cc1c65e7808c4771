"""The sections of an arbitration study's report. Read while the Snakefile is parsed."""

from collections.abc import Iterator
from functools import partial

from twostep.layout import Data, FitFile
from twostep.report import outline
from twostep.report.outline import focal_files, may_have
from twostep.report.section import Section, files_of, fit_files
from twostep.study.study import Study
from twostep.tasks.arbitration import layout, report
from twostep.tasks.arbitration.catalogue import is_arbitrated
from twostep.tasks.arbitration.layout import Behaviour, Weight


def _behaviour(datasets: list[str]) -> Iterator[Section]:
    yield Section(
        "data", "The task", lambda: report.design.design, [], [], [], ["task"], general=True
    )
    section = partial(
        Section, "behaviour", datasets=datasets, inputs=files_of(datasets, *Behaviour)
    )
    title, tables = "Choice optimality", ["optimality_anova"]
    yield section(title, lambda: report.behaviour.optimality, tables=tables, figures=["optimality"])
    title, tables = "Choice switching", ["switching_tests"]
    yield section(title, lambda: report.behaviour.switching, tables=tables, figures=["switching"])
    title, tables, figures = "Bias of the first choice", ["worked_example"], ["choice_bias"]
    yield section(title, lambda: report.behaviour.choice_bias, tables=tables, figures=figures)
    title, tables = "All measures by condition", ["condition_means", "anova"]
    yield section(title, lambda: report.behaviour.all_measures, tables=tables)


def _fitted(study: Study) -> Iterator[Section]:
    section, datasets = partial(Section, "models"), study.fitted(study.datasets)
    title, focal = "Each subject's estimates", focal_files(study, datasets, FitFile.subjects)
    yield section(title, lambda: report.fits.estimates, datasets, focal, ["subject_estimates"])

    title, chosen = "The model-based weight", may_have(study, datasets, is_arbitrated)
    items = ["weight_anova", "switching_by_weight"], ["weight"]
    inputs = files_of(chosen, *Weight) + focal
    yield section(title, lambda: report.weight.weight, chosen, inputs, *items, is_arbitrated)

    title, inputs = "Regressors for imaging", files_of(datasets, layout.EVENTS_FOLDER) + focal
    yield section(title, lambda: report.fits.regressors, datasets, inputs)

    title, names = "Do the models' agents show the subjects' effects?", ["effect_recovery"]
    fits = study.fits(datasets)
    inputs = [f"{d}/{file.format(model=model)}" for d, model in fits for file in layout.Effects]
    inputs += fit_files(fits) + focal
    yield Section(
        "checks", title, lambda: report.effects.effect_recovery, datasets, inputs, names, names
    )


def _replication(study: Study) -> Section:
    datasets = [name for name in study.datasets if "simulate" not in study.entry(name)]
    inputs = files_of(datasets, Data.dataset, *Behaviour) + focal_files(study, datasets)
    inputs += files_of(may_have(study, datasets, is_arbitrated), *Weight)
    inputs += files_of(study.fitted(datasets), layout.STARTING_LIKELIHOOD)
    title, name = "Beside the published figures", "replication"
    return Section(name, title, lambda: report.replication.replication, datasets, inputs, [name])


def sections(study: Study) -> list[Section]:
    datasets = study.datasets
    return [
        outline.data_quality(study),
        outline.diagnostics(study),
        outline.chance(study),
        *_behaviour(datasets),
        outline.model_definitions(study),
        outline.comparison(study, datasets),
        outline.random_effects(study, datasets),
        outline.group_parameters(study, datasets),
        outline.parameter_correlations(study, datasets),
        outline.subject_parameters(study, datasets),
        outline.covariate_effects(study),
        *_fitted(study),
        *outline.recovery(study, datasets),
        _replication(study),
    ]
