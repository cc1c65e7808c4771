"""Which model the data prefer."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from twostep.analysis.verdicts import failed_fits, held_out_caveat, listed, verdict
from twostep.equations.model import Model

type Selection = tuple[str | None, bool]

TIE = 4  # elpd; the standard error of a smaller gap is itself unreliable
MOSTLY = 0.75  # of a gap
STAGES = {"stage1": "first", "stage2": "second"}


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


def by_stage(loos: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """differences() from each model's loo.csv, with each stage's part of every score and gap."""

    def scores(column: str) -> dict[str, pd.Series]:
        return {name: loo.set_index("subject")[column] for name, loo in loos.items()}

    table = differences(scores("elpd")).set_index("model")
    for stage in STAGES:
        if all(f"elpd_{stage}" in loo for loo in loos.values()):
            own = _side_by_side(scores(f"elpd_{stage}"))
            gaps = own.sub(own[table["elpd"].idxmax()], axis=0)
            table[f"elpd_{stage}"], table[f"elpd_diff_{stage}"] = own.sum(), gaps.sum()
            table[f"se_diff_{stage}"] = _total_error(gaps)
    return table


def above_chance(loo: pd.DataFrame) -> pd.Series:
    """Whether each row of a loo.csv beats guessing by two standard errors."""
    return loo["elpd"] - loo["elpd_chance"] > 2 * loo["se_over_chance"]


def pooled(loo: pd.DataFrame) -> pd.DataFrame:
    """The sample as one row. Trials are the unit, as the question is about these very people."""
    total = loo[["elpd", "elpd_chance"]].sum().to_frame().T
    return total.assign(se_over_chance=np.linalg.norm(loo["se_over_chance"]))


def _clear(leads: pd.Series, errors: pd.Series) -> pd.Series:
    return (leads > 2 * errors) & (leads >= TIE)


def select(scores: Mapping[str, pd.Series], sizes: Mapping[str, int]) -> Selection:
    """The model with the fewest parameters within one standard error of the best, and whether it
    beats every rival by two, and by more than a tie. One subject gives no selection."""
    table = differences(scores).set_index("model")
    close = table[-table["elpd_diff"] <= table["se_diff"]]
    if close.empty:
        return None, False
    selected = min(close.index, key=lambda model: (sizes[model], -table["elpd"][model]))
    by_subject = _side_by_side(scores)
    leads = -by_subject.drop(columns=selected).sub(by_subject[selected], axis=0)
    return selected, bool(len(table) > 1 and _clear(leads.sum(), _total_error(leads)).all())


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


def _standing(table: pd.DataFrame, selected: str) -> list[str]:
    ranked = table.sort_values("elpd", ascending=False)
    best, gaps, errors = ranked.index[0], -ranked["elpd_diff"], ranked["se_diff"]
    if table["decisive"].any():
        return [f"The data prefer {selected}: it beats every rival by two standard errors."]
    findings = [f"{best} has the highest score."]
    if len(tied := gaps[gaps < TIE]) > 1:
        findings = [
            f"{listed(tied.index)} tie: they differ by {'at most ' * (len(tied) > 2)}"
            f"{tied.max():.1f} points of elpd, and a gap under {TIE} cannot tell models apart."
        ]
    if close := list(ranked.index[(gaps >= TIE) & ~_clear(gaps, errors)]):
        named = listed(f"{m} ({gaps[m]:.1f} points, standard error {errors[m]:.1f})" for m in close)
        findings.append(f"The lead of {best} over {named} is within two standard errors.")
    rule = "no model within one standard error of the best has fewer parameters"
    return [*findings, f"{selected} is selected, though not decisively, because {rule}."]


def _sources(table: pd.DataFrame) -> list[str]:
    """In which stage's choices each clear loser falls behind."""
    losers = table[_clear(-table["elpd_diff"], table["se_diff"])]
    if losers.empty or "elpd_stage2" not in table:
        return []
    places: dict[str, list[str]] = {}
    for model, row in losers.sort_values("elpd", ascending=False).iterrows():
        lost = {word: -row[f"elpd_diff_{stage}"] for stage, word in STAGES.items()}
        main = [word for word in lost if lost[word] >= MOSTLY * sum(lost.values())]
        place = f"mostly in {main[0]}-stage choices" if main else "in both stages"
        points = " and ".join(f"{x:z,.1f}".replace("-", "−") for x in lost.values())
        places.setdefault(place, []).append(f"{model} ({points})")
    where = "; and ".join(f"{place} for {listed(models)}" for place, models in places.items())
    return [
        f"The gap to {table['elpd'].idxmax()} lies {where}. The brackets hold the points lost at "
        "the first and at the second stage."
    ]


def _findings(
    table: pd.DataFrame, selected: str | None, by_subject: str | None, near: set[Selection]
) -> list[str]:
    if len(table) == 1:
        return [f"Only {table.index[0]} was fitted, so there is nothing to compare."]
    if selected is None:
        return ["One subject gives no standard error, so no model is selected."]
    if not table["above_chance"].any():
        return [
            "No model predicts these choices clearly better than chance, so their ranking means "
            f"nothing. {selected} is selected only so that the report has a model to describe."
        ]
    findings = _standing(table, selected) + _sources(table)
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

    table = by_stage({name: trial_scores[name] for name in models})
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
    table["above_chance"] = [above_chance(pooled(trial_scores[name])).item() for name in models]
    tied = -table["elpd_diff"] < TIE
    table["tied"] = tied & (tied.sum() > 1)
    table["selected"] = table.index == selected
    decisive &= bool(table["above_chance"].any())
    table["decisive"] = table["selected"] & decisive
    table["loso_selected"] = table.index == by_subject
    table["simulated"] = simulated
    findings = _findings(table, selected, by_subject, near)
    if len(table) > 1 and not alone:
        findings += held_out_caveat(subject_scores.values())
    said = verdict(findings, simulated, grades)
    return table.reset_index(), {"selected": selected, "decisive": decisive, "verdict": said}
