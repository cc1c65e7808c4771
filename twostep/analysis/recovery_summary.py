"""What the simulated data sets of a recovery study show."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import binom

from twostep.analysis.verdicts import listed
from twostep.equations.model import Model
from twostep.fitting.grades import CAUTION, FAILED

# The lowest correlation that earns each verdict.
VERDICTS = {"well recovered": 0.7, "partly recovered": 0.4, "not identifiable": -np.inf}
NO_MODEL = "(none)"  # no model can have this name
_CHANCE = 0.025  # that a 95% interval lies on one given side of a true 0


def _verdict(correlation: float) -> str:
    return next((name for name, low in VERDICTS.items() if correlation >= low), "undetermined")


def summarise_parameters(pairs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    rows = []
    for parameter, each in pairs.groupby("parameter", sort=False):
        enough = each["subject"].nunique() > 2
        correlation = each["true"].corr(each["estimate"]) if enough else np.nan
        rows.append(
            {
                "parameter": parameter,
                "correlation": correlation,
                "bias": (each["estimate"] - each["true"]).mean(),
                "coverage": each["true"].between(each["low"], each["high"]).mean(),
                "verdict": _verdict(correlation),
            }
        )
    table = pd.DataFrame(rows)
    meanings = {
        "well recovered": "well recovered (r ≥ 0.7) for {}.",
        "partly recovered": "partly recovered (0.4 ≤ r < 0.7) for {}.",
        "not identifiable": "not identifiable (r < 0.4) for {}: do not interpret single "
        "subjects' values.",
    }
    by_verdict = table.groupby("verdict")["parameter"].agg(listed)
    findings: list[str] = []
    for name, meaning in meanings.items():
        if name in by_verdict:
            opening = "They are" if findings else "Differences between subjects are"
            findings.append(f"{opening} {meaning.format(by_verdict[name])}")
    if undetermined := by_verdict.get("undetermined"):
        findings.append(
            f"There are too few subjects to correlate true and recovered {undetermined}."
        )
    if narrow := list(table["parameter"][table["coverage"] < 0.9]):
        findings.append(f"The 95% intervals hold under 90% of the true values of {listed(narrow)}.")
    return table, findings


def confusion(runs: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    """How often each model was selected. A data set with a failed fit selects none."""
    datasets = runs.groupby("generating")["replicate"].nunique()
    chosen = runs[runs["is_selected"]].drop_duplicates(["generating", "replicate"])
    rows = []
    for generating in models:
        counts = chosen["fitted"][chosen["generating"] == generating].value_counts()
        rows += [(generating, model, counts.get(model, 0)) for model in models]
        if undecided := datasets[generating] - counts.sum():
            rows.append((generating, NO_MODEL, undecided))
    table = pd.DataFrame(rows, columns=["generating", "selected_model", "count"])
    return table.assign(share=table["count"] / table["generating"].map(datasets))


def false_effects(runs: pd.DataFrame, models: Mapping[str, Model]) -> pd.DataFrame:
    """How often a weight that the generating model lacks is found, in fits that did not fail."""
    rows = []
    usable = runs[runs["grade"] != FAILED]
    for (generating, fitted), each in usable.groupby(["generating", "fitted"], sort=False):
        truth, candidate = models[str(generating)], models[str(fitted)]
        for parameter in candidate.free:
            if parameter.effects and not set(parameter.effects) & truth.effects:
                own = each[each["parameter"] == parameter.name]
                found = (own["hdi_low"] > 0).sum(), (own["hdi_high"] < 0).sum()
                effect = " or ".join(parameter.effects)
                rows.append((generating, fitted, parameter.name, effect, len(own), *found))
    columns = ["generating", "fitted", "parameter", "effect", "datasets", "positive", "negative"]
    return pd.DataFrame(rows, columns=columns)


def _false_findings(effects: pd.DataFrame) -> list[str]:
    findings = [
        f"{row['fitted']} finds a {sign} {row['parameter']} in {row[sign]} of {row['datasets']} "
        f"data sets from {row['generating']}, which has no {row['effect']}."
        for row in effects.to_dict("records")
        for sign in ("positive", "negative")
        if binom.sf(row[sign] - 1, row["datasets"], _CHANCE) < 0.05
    ]
    if findings or effects.empty:
        return findings
    return ["No effect that the generating model lacks is found clearly more often than by chance."]


def _refit_findings(runs: pd.DataFrame) -> list[str]:
    grades = runs.drop_duplicates(["generating", "replicate", "fitted"])["grade"]
    counts = [f"{n} {grade}" for grade in (CAUTION, FAILED) if (n := (grades == grade).sum())]
    return [f"The {len(grades)} refits include {listed(counts)}."] if counts else []


def model_findings(runs: pd.DataFrame, matrix: pd.DataFrame, effects: pd.DataFrame) -> list[str]:
    findings = []
    for generating, row in matrix.groupby("generating", sort=False):
        counts = row.set_index("selected_model")["count"]
        said = f"{generating} is recovered in {counts[generating]} of {counts.sum()} data sets"
        others = counts.drop(generating)
        if others.any():
            rival = others.idxmax()
            outcome = "no model is selected" if rival == NO_MODEL else f"it is taken for {rival}"
            said += f"; {outcome} in {others.max()}"
        findings.append(f"{said}.")
    return findings + _false_findings(effects) + _refit_findings(runs)
