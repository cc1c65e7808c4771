"""Which model the data prefer."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from twostep.analysis.verdicts import failed_fits, held_out_caveat, listed, verdict
from twostep.equations.model import Model

type Selection = tuple[str | None, bool]


def _total_error(by_subject: pd.DataFrame) -> pd.Series:
    return by_subject.std() * math.sqrt(len(by_subject))


def _side_by_side(scores: Mapping[str, pd.Series]) -> pd.DataFrame:
    table = pd.DataFrame(scores)
    if table.isna().any(axis=None):
        raise ValueError("the models were not scored on the same subjects")
    return table


def differences(scores: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Totals of per-subject scores, and each one's gap to the best. Errors cluster by subject."""
    table = _side_by_side(scores)
    gaps = table.sub(table[table.sum().idxmax()], axis=0)
    columns = {"elpd": table.sum(), "se": _total_error(table)}
    columns |= {"elpd_diff": gaps.sum(), "se_diff": _total_error(gaps)}
    return pd.DataFrame(columns).rename_axis("model").reset_index()


def select(scores: Mapping[str, pd.Series], sizes: Mapping[str, int]) -> Selection:
    """The model with the fewest parameters within one standard error of the best, and whether it
    beats every rival by two. One subject gives no standard error, and so no selection."""
    table = differences(scores).set_index("model")
    close = table[-table["elpd_diff"] <= table["se_diff"]]
    if close.empty:
        return None, False
    selected = min(close.index, key=lambda model: (sizes[model], -table["elpd"][model]))
    by_subject = _side_by_side(scores)
    leads = -by_subject.drop(columns=selected).sub(by_subject[selected], axis=0)
    return selected, bool(len(table) > 1 and (leads.sum() > 2 * _total_error(leads)).all())


def monte_carlo_error(loo: pd.DataFrame) -> float:
    """Of a model's total elpd, from its loo.csv. Subjects' errors are taken as independent."""
    return float(np.linalg.norm(loo["half_gap"]))


def near_misses(
    scores: Mapping[str, pd.Series], sizes: Mapping[str, int], errors: pd.Series
) -> set[Selection]:
    """What else select() gives if a gap moves by twice its Monte Carlo error."""
    selected, decisive = select(scores, sizes)
    if selected is None:
        return set()
    outcomes = set()
    for rival in scores.keys() - {selected}:
        shift = 2 * np.hypot(errors[rival], errors[selected]) / len(scores[rival])
        for moved in (scores[rival] + shift, scores[rival] - shift):
            outcomes.add(select({**scores, rival: moved}, sizes))
    return outcomes - {(selected, decisive)}


def _findings(
    table: pd.DataFrame, selected: str | None, by_subject: str | None, near: set[Selection]
) -> list[str]:
    if len(table) == 1:
        return [f"Only {table.index[0]} was fitted, so there is nothing to compare."]
    if selected is None:
        return ["One subject gives no standard error, so no model is selected."]
    best = table["elpd"].idxmax()
    if table["decisive"].any():
        findings = [f"The data prefer {selected}: it beats every rival by two standard errors."]
    elif selected == best:
        findings = [f"The data prefer {selected}, but not by two standard errors over every rival."]
    else:
        gap, error = -table["elpd_diff"][selected], table["se_diff"][selected]
        findings = [
            f"{selected} is selected, though not decisively: {best} predicts better by {gap:.1f} "
            f"(standard error {error:.1f}), which is too little for its further parameters."
        ]
    if near:
        others = " or ".join(sorted({str(model) for model, _ in near} - {selected}))
        change = f"select {others} instead" if others else "change whether this is decisive"
        findings.append(
            f"Monte Carlo error is large enough that another seed may {change}. More draws, in "
            "the fits and in `checks.loo_draws`, shrink it."
        )
    if by_subject == selected:
        findings.append("Leaving out whole subjects selects the same model.")
    else:
        findings.append(f"Leaving out whole subjects disagrees: it selects {by_subject}.")
    # A choice that is all but certain often has a high k, and no bearing on the sum.
    if shaky := list(table.index[table["p_loo_above_07"] > 2]):
        findings.append(
            f"Under {listed(shaky)}, trials with a Pareto k above 0.7 carry more than 2 points of "
            "the penalty for flexibility, so that part of the score is only roughly estimated."
        )
    return findings


def compare(
    models: Mapping[str, Model],
    trial_scores: Mapping[str, pd.DataFrame],
    subject_scores: Mapping[str, pd.DataFrame],
    grades: Mapping[str, str],
    simulated: bool,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """comparison.csv and comparison.json, from each model's loo.csv and evidence.csv."""

    def scores(tables: Mapping[str, pd.DataFrame], column: str) -> dict[str, pd.Series]:
        return {name: tables[name].set_index("subject")[column] for name in models}

    loo, loso = scores(trial_scores, "elpd"), scores(subject_scores, "elpd_loso")
    sizes = {name: len(model.free) for name, model in models.items()}
    errors = pd.Series({name: monte_carlo_error(trial_scores[name]) for name in models})
    selected, decisive, by_subject, near = None, False, None, set[Selection]()
    if not failed_fits(grades):
        (selected, decisive), (by_subject, _) = select(loo, sizes), select(loso, sizes)
        near = near_misses(loo, sizes, errors)

    table = differences(loo).set_index("model")
    table.insert(0, "family", pd.Series({name: model.family for name, model in models.items()}))
    table.insert(1, "parameters", pd.Series(sizes))
    table.insert(2, "grade", pd.Series(grades))
    table["mcse"] = errors
    for column in ("p_loo", "elpd_waic", "k_above_07", "p_loo_above_07", "trials"):
        table[column] = _side_by_side(scores(trial_scores, column)).sum()
    table["waic"] = -2 * table["elpd_waic"]
    table["waic_diff"] = table["waic"] - table["waic"].min()
    held_out = differences(loso).set_index("model")[["elpd", "elpd_diff", "se_diff"]]
    # Without its only subject, a fit has no draws near what the prior would predict.
    alone = len(_side_by_side(loso)) == 1
    table[["elpd_loso", "loso_diff", "loso_se_diff"]] = np.nan if alone else held_out
    table["selected"] = table.index == selected
    table["decisive"] = table["selected"] & decisive
    table["loso_selected"] = table.index == by_subject
    table["simulated"] = simulated
    findings = _findings(table, selected, by_subject, near)
    if len(table) > 1 and not alone:
        findings += held_out_caveat(subject_scores.values())
    said = verdict(findings, simulated, grades)
    return table.reset_index(), {"selected": selected, "decisive": decisive, "verdict": said}
