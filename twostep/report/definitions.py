"""The models, their parameters and their constants, and how they were fitted."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.equations.model import Model, Parameter
from twostep.report import references, style
from twostep.report.items import Item, Method, Table, Text
from twostep.report.section import Section
from twostep.results import Results
from twostep.study.settings import Settings

type Constants = dict[tuple[str, str], dict[str, float]]

GRADING = (
    "A fit was graded good (R-hat ≤ 1.01, effective sample size ≥ 400, no divergences), usable "
    "with caution (R-hat ≤ 1.1, at most 2% divergences) or failed (Vehtari et al., 2021)."
)
PRIORS = {
    "weak": "Priors were weakly informative, and followed each parameter's scale.",
    "paper": "Group means had Normal(0, 10) priors, and group SDs Uniform(0, 10) priors for "
    "bounded parameters and Uniform(0, 20) priors for the others.",
}


def _fitting(settings: Settings) -> Method:
    hierarchy = (
        "Models were fitted hierarchically: each parameter was Normal across subjects, on the "
        f"probit scale if bounded. {PRIORS[settings.priors]}"
    )
    if settings.method == "nuts":
        nuts = settings.nuts
        return Method(
            f"{hierarchy} Posteriors were sampled in Stan (Carpenter et al., 2017) by NUTS "
            f"(Hoffman & Gelman, 2014), in {nuts.chains} chains of {nuts.warmup:,} warm-up "
            f"and {nuts.draws:,} kept draws. {GRADING}",
            [references.STAN, references.NUTS, references.RHAT],
        )
    return Method(
        f"{hierarchy} Each subject's likelihood, computed in Stan (Carpenter et al., 2017), was "
        "integrated by adaptive importance sampling; the group parameters were sampled given those "
        "integrals, and the subjects' parameters resampled given each group draw. A fit was graded "
        "good, usable with caution or failed by the agreement of independent replicates (R-hat; "
        "Vehtari et al., 2021), its effective sample sizes and its importance weights.",
        [references.STAN, references.RHAT],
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


def _parameter(parameter: Parameter, priors: str) -> dict[str, str]:
    bounds = parameter.bounds
    row = {
        "parameter": parameter.name,
        "meaning": parameter.meaning,
        "range": f"{bounds[0]:g} to {bounds[1]:g}" if bounds else "any",
    }
    if priors == "weak":
        row["prior of mean"] = f"Normal(0, {parameter.mean_scale:g})"
        row["prior of SD"] = f"half-Normal({parameter.sd_scale:g})"
    return row


def _parameters(models: list[Model], priors: str) -> pd.DataFrame:
    """One row for each distinct use of a name: the same weight may weigh different things."""
    rows = pd.DataFrame(
        _parameter(parameter, priors) | {"models": model.name}
        for model in models
        for parameter in model.free
    )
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
    constants = {fit: results.diagnostics(*fit)["constants"] for fit in study.fits(study.datasets)}
    frame = pd.DataFrame(_definition(results, model, constants) for model in models)
    shown = frame.drop(columns=["family", "fitted_to"])
    yield Table(section.tables[0], "Free and fixed parameters of each model", frame, shown=shown)

    caption = "A bounded parameter has its group mean, group SD and priors on the probit scale."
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
    yield _fitting(study.settings)
