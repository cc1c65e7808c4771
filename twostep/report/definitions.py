"""The models, their parameters and their constants, and how they were fitted."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.equations.lanes import WIDTH
from twostep.equations.model import Model
from twostep.fitting.grading import GOOD_ESS, GOOD_RHAT, SUBJECT_ESS, SUBJECT_RHAT, USABLE_RHAT
from twostep.fitting.mcmc import CHAINS, TEAMS
from twostep.fitting.priors import priors_of
from twostep.report import references, style
from twostep.report.items import Item, Method, Table, Text
from twostep.report.section import Section
from twostep.results import Results
from twostep.study.settings import Settings

type Constants = dict[tuple[str, str], dict[str, float]]

GRADING = (
    "A fit was graded good if every group-level quantity had an R-hat ≤ {rhat} and an effective "
    "sample size ≥ {ess} (Vehtari et al., 2021){more}; otherwise it was usable with caution or, "
    "with an R-hat above {usable}{worse}, failed."
)
PRIORS = {
    "weak": "Group means had weakly informative Normal priors, and group SDs half-Normal ones",
    "paper": "Unless a model set its own, group means had Normal(0, 10) priors, and group SDs "
    "Uniform(0, 10) priors on the probit or log scale and Uniform(0, 20) priors otherwise",
}


def _hierarchy(settings: Settings) -> Method:
    shape = "jointly Normal" if settings.correlated else "independent and Normal"
    text = (
        f"Models were fitted hierarchically. A subject's parameters were {shape} across subjects, "
        "on the probit scale if bounded and on the log scale if only positive. "
        f"{PRIORS[settings.priors]}, as the table of parameters lists."
    )
    if not settings.correlated:
        return Method(text)
    text += " Their correlation matrix had an LKJ(2) prior (Lewandowski et al., 2009)."
    return Method(text, [references.LKJ])


def _sampler(settings: Settings, fits: list[dict[str, Any]]) -> Method:
    grading = partial(GRADING.format, rhat=GOOD_RHAT, ess=GOOD_ESS, usable=USABLE_RHAT)
    if settings.method == "nuts":
        nuts, more = settings.nuts, ", as did every subject, and no draw diverged"
        return Method(
            "Posteriors were sampled in Stan (Carpenter et al., 2017) by NUTS (Hoffman & Gelman, "
            f"2014), in {nuts.chains} chains of {nuts.warmup:,} warm-up and {nuts.draws:,} kept "
            f"draws. {grading(more=more, worse=' or over 2% divergences')}",
            [references.STAN, references.NUTS, references.RHAT],
        )
    draws = [fit["draws"] for fit in fits]
    kept = " to ".join(f"{n:,}" for n in sorted({min(draws), max(draws)}))
    more = f", and every subject an R-hat ≤ {SUBJECT_RHAT} and a size ≥ {SUBJECT_ESS}"
    return Method(
        f"Posteriors were sampled by Metropolis-within-Gibbs, in {TEAMS * WIDTH} chains that "
        "started apart. Adaptation ended before the kept draws. Sampling went on until every "
        f"group-level quantity had an effective sample size of {settings.mcmc.ess:,}, or up to a "
        f"limit on effort. Each fit kept {kept} draws, stored end to end as {CHAINS} chains. "
        + grading(more=more, worse=" for the group or for several subjects"),
        [references.RHAT],
    )


def _definition(results: Results, model: Model, constants: Constants) -> dict[str, str]:
    used = {dataset: values for (dataset, name), values in constants.items() if name == model.name}
    fixed = [f"{p.name} = {p.fixed:g}" for p in model.parameters if p.fixed is not None]
    fixed += dict.fromkeys(name for values in used.values() for name in values)
    return {
        "model": model.name,
        "family": model.family,
        "description": model.description,
        "free": ", ".join(model.names),
        "fixed": ", ".join(fixed),
        "fitted_to": "; ".join(style.dataset_label(results, dataset) for dataset in used),
    }


def _priors(model: Model, preset: str) -> Iterator[dict[str, str]]:
    priors = priors_of(model, preset, correlated=False)
    for n, parameter in enumerate(model.free):
        bounds, limit = parameter.bounds, priors.sd_limit[n]
        unbounded = "above 0" if parameter.positive else "any"
        yield {
            "parameter": parameter.name,
            "meaning": parameter.meaning,
            "range": f"{bounds[0]:g} to {bounds[1]:g}" if bounds else unbounded,
            "prior of mean": f"Normal({priors.mean[n]:g}, {priors.mean_scale[n]:g})",
            "prior of SD": f"half-Normal({priors.sd_precision[n] ** -0.5:g})"
            if priors.sd_precision[n]
            else f"Uniform(0, {limit:g})",
            "models": model.name,
        }


def _parameters(models: list[Model], preset: str) -> pd.DataFrame:
    """One row for each distinct use of a name: the same weight may weigh different things."""
    rows = pd.DataFrame(row for model in models for row in _priors(model, preset))
    keys = [name for name in rows if name != "models"]
    table = rows.groupby(keys, sort=False)["models"].agg(list).reset_index()
    users = ["all" if len(names) == len(models) else ", ".join(names) for names in table["models"]]
    return table.assign(models=users).sort_values("parameter", kind="stable")


def _constants(constants: Constants) -> pd.DataFrame:
    users: dict[tuple[str, Any], list[str]] = {}
    for (dataset, model), values in constants.items():
        if values:
            users.setdefault((dataset, tuple(values.items())), []).append(model)
    return pd.DataFrame(
        {"dataset": dataset, "models": ", ".join(models)} | {name: f"{x:g}" for name, x in values}
        for (dataset, values), models in users.items()
    )


def _described(models: list[Model]) -> str:
    by_source: dict[str, list[str]] = {}
    for model in models:
        by_source.setdefault(model.citation, []).append(f"{model.name} ({model.description})")
    groups = [
        listed(names) + (f", after {source}" if source else "")
        for source, names in by_source.items()
    ]
    return f"The {'model was' if len(models) == 1 else 'models were'} {'; and '.join(groups)}."


def model_definitions(results: Results, section: Section) -> Iterator[Item]:
    study = results.study
    models = list(study.models.values())
    records = {fit: results.diagnostics(*fit) for fit in study.fits(study.datasets)}
    constants = {fit: record["constants"] for fit, record in records.items()}
    frame = pd.DataFrame(_definition(results, model, constants) for model in models)
    shown = frame.drop(columns=["family", "fitted_to"])
    yield Table(section.tables[0], "Free and fixed parameters of each model", frame, shown=shown)

    caption = f"{style.SCALES} So are their priors."
    yield Table(None, "Parameters", _parameters(models, study.settings.priors), caption)

    if len(models) == 1:
        yield Text(
            "Only this model was fitted, so the report cannot say whether another is better."
        )
    text = _described(models)
    if not (fixed := _constants(constants)).empty:
        yield Table(None, "Constants of the learners", fixed, "These were set, not estimated.")
        for row in fixed.to_dict("records"):
            dataset, users = row.pop("dataset"), row.pop("models")
            values = listed([f"{name} = {value}" for name, value in row.items() if pd.notna(value)])
            text += f" On {style.dataset_name(results, dataset)}, {users} used {values}."
    yield Method(text)
    yield _hierarchy(study.settings)
    yield _sampler(study.settings, list(records.values()))
