"""The sections of a two-step study's report. Read while the Snakefile is parsed."""

from twostep.fitting.model import Model
from twostep.report import outline
from twostep.report.outline import fitted, focal_fits, has_covariates
from twostep.report.section import Section, files_of, fit_files
from twostep.study.study import Study
from twostep.tasks.daw.models.catalogue import BONUSES
from twostep.tasks.daw.report import PUBLISHED
from twostep.workflow.fingerprint import LIBRARY

FIRST_STAGE = ("beta_mb", "beta_mf", "beta_c", "phi", "w", "beta_1", "p")
PAPER_MODEL = "M5"
PAPER_Q_LEARNERS = ("M3", "M5", "M7", "M9")


def role(study: Study, dataset: str) -> str | None:
    return study.entry(dataset).get("paper_role")


def q_learners(study: Study, dataset: str) -> list[str]:
    return [name for name in study.models_of(dataset) if study.models[name].family == "Q-learner"]


def has_ratio(model: Model) -> bool:
    return {"phi", "beta_mb"} <= set(model.names)


def _has_bandit_phi(model: Model) -> bool:
    return any(p.name == "phi" and BONUSES["bandit"].label in p.meaning for p in model.free)


def _section(
    chapter: str,
    title: str,
    builder: str,
    datasets: list[str],
    inputs: list[str],
    tables: tuple[str, ...] = (),
    figures: tuple[str, ...] = (),
) -> list[Section]:
    """A section, unless there is no data set that it applies to."""
    builder = f"twostep.tasks.daw.report.{builder}"
    section = Section(chapter, title, builder, datasets, inputs, list(tables), list(figures))
    return [section] if datasets else []


def _behaviour(study: Study, main: list[str], full: list[str]) -> list[Section]:
    files = ("stay/subjects.csv", "stay/regression.csv", "dataset.json")
    tables: tuple[str, ...] = ("table2", "stay_probabilities")
    sections = _section(
        "behaviour",
        "Repeating the first choice",
        "stay:stay",
        main,
        files_of(main, *files),
        tables,
        ("figure2",),
    )
    sections += _section(
        "behaviour",
        "Repeating the first choice: the full sample",
        "stay:regression",
        full,
        files_of(full, *files),
        ("full_sample_regression",),
    )
    chosen = [dataset for dataset in study.datasets if has_covariates(study, dataset)]
    sections += _section(
        "behaviour",
        "Covariates in the stay regression",
        "stay:covariates",
        chosen,
        files_of(chosen, *files, "stay/influence.csv"),
        (),
        ("stay_covariates",),
    )
    if study.settings["analyses"]["better_regressions"]:
        inputs = files_of(
            main, "stay/lagged.csv", "stay/corrected.csv", "stay/slowing.csv", "stay/better.json"
        )
        tables = ("lagged_regression", "corrected_regression", "slowing")
        sections += _section(
            "behaviour",
            "Better regressions",
            "regressions:better",
            main,
            inputs,
            tables,
            ("better_regressions",),
        )
    return sections


def _comparison(study: Study, main: list[str], full: list[str]) -> list[Section]:
    """Table 3 and Figure 3 are of the Q-learners; Figure S1 is of all, where there are others."""
    sections = outline.comparison(study, full, "full_sample_comparison", "full_sample_comparison")
    compared = fitted(study, main, at_least=2)
    if all(q_learners(study, dataset) == study.models_of(dataset) for dataset in compared):
        return outline.comparison(study, main, "table3", "figure3") + sections
    chosen = [dataset for dataset in main if len(q_learners(study, dataset)) > 1]
    inputs = fit_files([(d, model) for d in chosen for model in q_learners(study, d)], "loo.csv")
    inputs += files_of(chosen, "comparison.csv")
    among = _section(
        "models",
        "Among the Q-learners",
        "models:among_q_learners",
        chosen,
        inputs,
        ("table3",),
        ("figure3",),
    )
    return outline.comparison(study, main, "comparison", "figureS1") + among + sections


def _focal(study: Study, main: list[str]) -> list[Section]:
    fits = focal_fits(study, main)
    datasets = [dataset for dataset, _ in fits]
    bandit = [dataset for dataset, model in fits if _has_bandit_phi(study.models[model])]
    sections = _section(
        "models",
        "What the bandit bonus amounts to",
        "models:worked_bonuses",
        bandit,
        files_of(bandit, "dataset.json"),
        ("table6",),
    )
    weighed = [dataset for dataset, model in fits if has_ratio(study.models[model])]
    inputs = files_of(weighed, "checks/bonus_ratio.csv") + fit_files(focal_fits(study, weighed))
    sections += _section(
        "models",
        "The bonus beside model-based value",
        "models:bonus_ratio",
        weighed,
        inputs,
        ("table7",),
    )
    inputs = files_of(datasets, "correlations.csv", "stay/subjects.csv") + fit_files(
        fits, "subjects.csv"
    )
    sections += _section(
        "models",
        "Parameters and behaviour",
        "correlations:correlations",
        datasets,
        inputs,
        ("correlations",),
        ("figure6",),
    )

    files = ("stay.csv", "accuracy.csv", "regression.csv", "checks.json")
    inputs = files_of(
        datasets, "stay/regression.csv", *(f"checks/{file}" for file in files)
    ) + fit_files(fits)
    tables = ("table4", "predictive_checks", "predictive_regression")
    sections += _section(
        "checks",
        "Does the model behave like the subjects?",
        "checks:predictive",
        datasets,
        inputs,
        tables,
        ("figure4",),
    )
    if study.settings["analyses"]["better_regressions"]:
        inputs = files_of(datasets, "checks/lagged.csv", "checks/lagged.json") + fit_files(fits)
        sections += _section(
            "checks",
            "Does the model remember like the subjects?",
            "checks:lagged",
            datasets,
            inputs,
            ("lagged_check",),
            ("lagged_check",),
        )
    return sections


def _sessions(study: Study, main: list[str]) -> list[Section]:
    sources = [source for source in study.sources if len(study.sessions(source)) > 1]
    parts = [part for source in sources for part in study.sessions(source)]
    inputs = files_of(sources, "session_contrasts.csv", "session_contrasts.json")
    inputs += fit_files(outline.all_fits(study, parts))
    name = ("session_contrasts",)
    sections = _section(
        "models", "Differences between sessions", "sessions:contrasts", sources, inputs, name, name
    )
    if study.settings["analyses"]["reliability"]:
        sources = [source for source in sources if role(study, source) != "full_sample"]
        inputs = files_of(main, "reliability.csv", "reliability.json")
        name = ("reliability",)
        sections += _section(
            "robustness",
            "Reliability between halves",
            "sessions:reliability",
            main,
            inputs,
            name,
            name,
        )
        inputs = files_of(sources, "session_reliability.csv", "session_reliability.json")
        name = ("session_reliability",)
        sections += _section(
            "robustness",
            "Reliability between sessions",
            "sessions:reliability",
            sources,
            inputs,
            name,
            name,
        )
    return sections


def _replication(study: Study) -> list[Section]:
    datasets = [dataset for dataset in study.datasets if role(study, dataset) in ("data1", "data2")]
    inputs = files_of(datasets, "stay/regression.csv")
    inputs += fit_files(outline.all_fits(study, datasets), "group.csv")
    inputs += fit_files(outline.all_fits(study, fitted(study, datasets, at_least=2)), "loo.csv")
    checked = [dataset for dataset in datasets if study.focal_model(dataset) == PAPER_MODEL]
    inputs += files_of(checked, "checks/accuracy.csv", "checks/bonus_ratio.csv")
    title, builder = (
        "Beside the paper's numbers",
        "twostep.tasks.daw.report.replication:replication",
    )
    section = Section(
        "replication",
        title,
        builder,
        datasets,
        inputs,
        ["replication"],
        package_data=[str(PUBLISHED.relative_to(LIBRARY))],
    )
    return [section] if datasets else []


def two_step_outline(study: Study) -> list[Section]:
    """A full sample stays out of the items that set data sets side by side."""
    full = [dataset for dataset in study.datasets if role(study, dataset) == "full_sample"]
    main = [dataset for dataset in study.datasets if dataset not in full]
    sources = [
        source for source in study.sources if role(study, source) != "full_sample"
    ] or study.sources
    inputs = files_of(sources, "dataset.json", "trials.csv")
    return [
        *outline.data_quality(study),
        *_section("data", "The task", "task:task", sources, inputs, (), ("figure1",)),
        *outline.diagnostics(study),
        *_behaviour(study, main, full),
        *outline.model_definitions(study, "table1", {"Kalman learner": "kalman_"}),
        *_comparison(study, main, full),
        *outline.random_effects(study, main),
        *outline.group_parameters(study, main, "table5", "figure5", FIRST_STAGE),
        *outline.group_parameters(
            study,
            full,
            "full_sample_parameters",
            "figure7",
            FIRST_STAGE,
            "Group parameters: the full sample",
        ),
        *outline.covariate_effects(study),
        *outline.subject_parameters(study, main),
        *_focal(study, main),
        *outline.parameter_recovery(study, main),
        *outline.model_recovery(study, main),
        *_sessions(study, main),
        *_replication(study),
    ]
