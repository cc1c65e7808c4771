"""Paired contrasts between sessions that were analysed separately, such as drug and placebo."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from twostep.analysis.classical import Estimate, mean_test, pearson, t_test
from twostep.analysis.split_estimates import Estimates
from twostep.analysis.verdicts import listed, verdict
from twostep.fitting.grades import CAUTION, FAILED, worst_grade

COLUMNS = [
    *("model", "measure", "session", "versus", "difference"),
    *("se", "ci_low", "ci_high", "p", "n", "grade", "flag"),
]
TOO_FEW = "Too few subjects with differing values took part in both sessions."
FIT_FAILED = "The fit of one of the sessions failed."


def parameter_contrast(first: Estimates, second: Estimates, name: str) -> tuple[Estimate, int]:
    """The second session's group mean minus the first's, and the number of subjects in both.

    A paired t-test on subjects' posterior means would be far too confident: each session shrinks
    them toward its own group mean, which hides their spread and keeps that mean's error.
    The two means' errors correlate as subjects' influences on them do. Subjects' own means can
    correlate far more, where parameters trade off.
    """
    a, b = (fit.group.loc[name].to_dict() for fit in (first, second))
    paired = pearson(first.influence[name], second.influence[name], first.covariates)
    if np.isnan(paired.r):
        return Estimate(), paired.n
    variance = a["sd"] ** 2 + b["sd"] ** 2 - 2 * paired.r * a["sd"] * b["sd"]
    variance += a["mcse"] ** 2 + b["mcse"] ** 2  # the pairing does not cancel Monte Carlo error
    df = paired.n - 1 - first.covariates
    return t_test(b["mean"] - a["mean"], np.sqrt(variance), df), paired.n


def _row(measure: str, test: Estimate, n: int, grade: str | None = None) -> dict[str, Any]:
    flag = FIT_FAILED if grade == FAILED else TOO_FEW if np.isnan(test.estimate) else ""
    numbers = (Estimate() if flag else test)._asdict()
    numbers["difference"] = numbers.pop("estimate")
    return {"measure": measure, **numbers, "n": n, "grade": grade, "flag": flag}


def session_contrasts(
    scores: dict[str, pd.DataFrame], fits: dict[str, dict[str, Estimates]]
) -> pd.DataFrame:
    """Each session minus each earlier one. `scores` is by session; `fits` by model and session."""
    rows = []
    for earlier, later in combinations(scores, 2):
        pair = {"session": later, "versus": earlier}
        change = scores[later] - scores[earlier]
        rows += [pair | _row(n, mean_test(change[n]), change[n].count()) for n in change.columns]
        for model, sessions in fits.items():
            a, b = sessions[earlier], sessions[later]
            grade = worst_grade([a.grade, b.grade])
            rows += [
                {"model": model, **pair, **_row(name, *parameter_contrast(a, b, name), grade)}
                for name in a.subjects.columns
            ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _changes(rows: pd.DataFrame, words: dict[str, str]) -> str:
    grade = rows["grade"].iloc[0]
    if grade == FAILED:
        return "no verdict, because a fit failed"
    names = rows["measure"].replace(words)
    groups = {
        "higher for": rows["ci_low"] > 0,
        "lower for": rows["ci_high"] < 0,
        "too little data for": rows["flag"] != "",
    }
    clauses = [f"{text} {listed(names[own])}" for text, own in groups.items() if own.any()]
    caution = " (a fit is only usable with caution)" if grade == CAUTION else ""
    return ("; ".join(clauses) or "no clear difference") + caution


def judge(table: pd.DataFrame, simulated: bool, words: dict[str, str]) -> str:
    """`words` says what to call each score."""
    if table.empty:
        return verdict(["There is only one session, so there is nothing to contrast."], simulated)
    sources = table["model"].fillna("stay scores")
    found = [
        f"Session {later} against {earlier}, {source}: {_changes(rows, words)}."
        for (later, earlier, source), rows in table.groupby(
            ["session", "versus", sources], sort=False
        )
    ]
    tested = table["difference"].count()
    found.append(
        f"A difference counts as clear where its 95% interval excludes 0. The {tested} intervals "
        "are not corrected for their number, so about one in twenty will do that by chance."
    )
    return verdict(found, simulated)
