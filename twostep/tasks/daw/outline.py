"""The sections of a two-step study's report. Read while the Snakefile is parsed."""

from collections.abc import Iterator
from functools import partial

from twostep.equations.model import Model
from twostep.layout import Comparison, Data, FitFile, Scores
from twostep.report import outline
from twostep.report.outline import focal_files, may_have
from twostep.report.section import Section, files_of, fit_files
from twostep.study.study import Study, halves_of
from twostep.tasks.daw import layout, report
from twostep.tasks.daw.layout import BONUS_RATIO, STAY_REGRESSION, STAY_SUBJECTS, StayCheck
from twostep.tasks.daw.models.catalogue import BONUSES, KALMAN_LEARNER
from twostep.tasks.daw.settings import role, settings_of

FIRST_STAGE = ("beta_mb", "beta_mf", "beta_c", "phi", "w", "beta_1", "p")
PAPER_MODEL = "M5"
PAPER_Q_LEARNERS = ("M3", "M5", "M7", "M9")


def _is_kalman(model: Model) -> bool:
    return model.family == KALMAN_LEARNER


def q_learners(study: Study, dataset: str) -> list[str]:
    return [name for name in study.models_of(dataset) if not _is_kalman(study.models[name])]


def _has_ratio(model: Model) -> bool:
    return {"phi", "beta_mb"} <= set(model.names)


def _has_bandit_phi(model: Model) -> bool:
    return any(p.name == "phi" and BONUSES["bandit"] in p.effects for p in model.free)


def _behaviour(study: Study, main: list[str], full: list[str]) -> Iterator[Section]:
    section = partial(Section, "behaviour")
    files = STAY_SUBJECTS, STAY_REGRESSION, layout.STAY_INFLUENCE, Data.dataset
    title, tables = "Repeating the first choice", ["table2", "stay_probabilities"]
    yield section(
        title, lambda: report.stay.stay, main, files_of(main, *files), tables, ["figure2"]
    )

    title, tables = f"{title}: the full sample", ["full_sample_regression"]
    yield section(title, lambda: report.stay.regression, full, files_of(full, *files), tables)

    title, chosen = "Covariates in the stay regression", outline.with_covariates(study)
    inputs = files_of(chosen, *files)
    yield section(title, lambda: report.stay.covariates, chosen, inputs, [], ["stay_covariates"])

    if settings_of(study).analyses.better_regressions:
        title, inputs = "Better regressions", files_of(main, *layout.Better)
        items = ["lagged_regression", "corrected_regression", "slowing"], ["better_regressions"]
        yield section(title, lambda: report.regressions.better, main, inputs, *items)


def _comparison(study: Study, main: list[str], full: list[str]) -> Iterator[Section]:
    """Table 3 and Figure 3 are of the Q-learners; Figure S1 is of all, where there are others."""
    if all(q_learners(study, d) == study.models_of(d) for d in study.fitted(main, at_least=2)):
        yield outline.comparison(study, main, "table3", "figure3")
    else:
        yield outline.comparison(study, main, "comparison", "figureS1")
        chosen = [dataset for dataset in main if len(q_learners(study, dataset)) > 1]
        inputs = fit_files(study.fits(chosen), Scores.loo) + files_of(chosen, Comparison.table)
        title, items = "Among the Q-learners", (["table3"], ["figure3"])
        yield Section(
            "models", title, lambda: report.models.among_q_learners, chosen, inputs, *items
        )
    yield outline.comparison(study, full, "full_sample_comparison", "full_sample_comparison")


def _focal(study: Study, main: list[str]) -> Iterator[Section]:
    datasets, focal = study.fitted(main), focal_files(study, main, FitFile.subjects, Scores.loo)
    section = partial(Section, "models", tables=["table6"], needs=_has_bandit_phi)
    title, chosen = "What the bandit bonus amounts to", may_have(study, main, _has_bandit_phi)
    inputs = files_of(chosen, Data.dataset) + focal
    yield section(title, lambda: report.models.worked_bonuses, chosen, inputs)

    section = partial(Section, "models", tables=["table7"], needs=_has_ratio)
    title, chosen = "The bonus beside model-based value", may_have(study, main, _has_ratio)
    inputs = files_of(chosen, BONUS_RATIO) + focal
    yield section(title, lambda: report.models.bonus_ratio, chosen, inputs)

    title, items = "Parameters and behaviour", (["correlations"], ["figure6"])
    inputs = files_of(datasets, layout.CORRELATIONS, STAY_SUBJECTS) + focal
    yield Section(
        "models", title, lambda: report.correlations.correlations, datasets, inputs, *items
    )

    title = "Does the model behave like the subjects?"
    items = ["table4", "predictive_checks", "predictive_regression"], ["figure4"]
    inputs = files_of(datasets, STAY_REGRESSION, *StayCheck) + focal
    yield Section("checks", title, lambda: report.checks.predictive, datasets, inputs, *items)

    if settings_of(study).analyses.better_regressions:
        title, names = "Does the model remember like the subjects?", ["lagged_check"]
        inputs = files_of(datasets, *layout.LaggedCheck) + focal
        yield Section("checks", title, lambda: report.checks.lagged, datasets, inputs, names, names)


def _sessions(study: Study, main: list[str]) -> Iterator[Section]:
    sources = [source for source in study.sources if len(study.sessions(source)) > 1]
    sessions = [session for source in sources for session in study.sessions(source)]
    title, names = "Differences between sessions", ["session_contrasts"]
    inputs = files_of(sources, *layout.SessionContrasts) + fit_files(study.fits(sessions))
    inputs += focal_files(study, sessions, Scores.loo)
    yield Section("models", title, lambda: report.sessions.contrasts, sources, inputs, names, names)
    if not settings_of(study).analyses.reliability:
        return

    section = partial(Section, "robustness")
    title, names = "Reliability between halves", ["reliability"]
    halves = [half for dataset in main for half in halves_of(dataset)]
    inputs = files_of(main, *layout.HalfReliability) + files_of(halves, *Data, STAY_SUBJECTS)
    inputs += fit_files(((h, model) for h in halves for model in study.candidates(h)), *FitFile)
    yield section(title, lambda: report.sessions.between_halves, main, inputs, names, names)

    title, names = "Reliability between sessions", ["session_reliability"]
    sources = [source for source in sources if role(study, source) != "full_sample"]
    inputs = files_of(sources, *layout.SessionReliability)
    yield section(title, lambda: report.sessions.between_sessions, sources, inputs, names, names)


def _replication(study: Study) -> Section:
    datasets = [dataset for dataset in study.datasets if role(study, dataset) in ("data1", "data2")]
    checked = [dataset for dataset in datasets if PAPER_MODEL in study.candidates(dataset)]
    inputs = files_of(datasets, STAY_REGRESSION) + fit_files(study.fits(datasets), FitFile.group)
    inputs += fit_files(study.fits(study.fitted(datasets, at_least=2)), Scores.loo)
    inputs += files_of(checked, StayCheck.accuracy, BONUS_RATIO) + focal_files(study, datasets)
    title, name = "Beside the paper's numbers", "replication"
    return Section(name, title, lambda: report.replication.replication, datasets, inputs, [name])


def sections(study: Study) -> list[Section]:
    """A full sample stays out of the items that set data sets side by side."""
    full = [dataset for dataset in study.datasets if role(study, dataset) == "full_sample"]
    main = [dataset for dataset in study.datasets if dataset not in full]
    sources = [s for s in study.sources if role(study, s) != "full_sample"] or study.sources
    inputs = files_of(sources, *Data)
    of_full = "full_sample_parameters", "figure7", FIRST_STAGE, "Group parameters: the full sample"
    return [
        outline.data_quality(study),
        Section("data", "The task", lambda: report.task.task, sources, inputs, [], ["figure1"]),
        outline.diagnostics(study),
        outline.chance(study),
        *_behaviour(study, main, full),
        outline.model_definitions(study, "table1"),
        *_comparison(study, main, full),
        outline.random_effects(study, main),
        outline.group_parameters(study, main, "table5", "figure5", FIRST_STAGE),
        outline.group_parameters(study, full, *of_full),
        outline.parameter_correlations(study, study.datasets),
        outline.covariate_effects(study),
        outline.subject_parameters(study, main),
        *_focal(study, main),
        *outline.recovery(study, main),
        *_sessions(study, main),
        _replication(study),
    ]
