"""Whether subjects keep their places between the halves of a session, or between sessions."""

from itertools import combinations
from typing import Any

import pandas as pd

from twostep.analysis.classical import pearson
from twostep.analysis.split_estimates import Estimates
from twostep.analysis.verdicts import failed_fits, listed, verdict
from twostep.fitting.grades import worst_grade

COLUMNS = ["measure", "kind", "between", "r", "ci_low", "ci_high", "n", "grade"]
BANDS = {"good (0.7 or more)": 0.7, "moderate (0.5 to 0.7)": 0.5, "poor (under 0.5)": -1.0}
ATTENUATED = (
    "Such correlations are attenuated: the noise in both estimates pulls them toward 0, so the "
    "traits themselves may be more stable, and estimates from more trials more reliable."
)


def _correlate(
    first: pd.DataFrame, second: pd.DataFrame, covariates: int = 0, **labels: str
) -> list[dict[str, Any]]:
    return [
        {"measure": name, **labels, **pearson(first[name], second[name], covariates)._asdict()}
        for name in first.columns
    ]


def reliability(scores: dict[str, pd.DataFrame], fits: dict[str, Estimates]) -> pd.DataFrame:
    """Correlations between every two splits, by their labels. `fits` is empty without a model."""
    rows = []
    for first, second in combinations(scores, 2):
        between = f"{first} and {second}"
        if fits:
            a, b = fits[first], fits[second]
            labels = {"between": between, "grade": worst_grade([a.grade, b.grade])}
            rows += _correlate(a.subjects, b.subjects, a.covariates, kind="parameter", **labels)
        rows += _correlate(scores[first], scores[second], kind="stay", between=between)
    return pd.DataFrame(rows, columns=COLUMNS)


def _bands(table: pd.DataFrame, what: str, words: dict[str, str]) -> list[str]:
    found = []
    for between, rows in table.groupby("between", sort=False):
        bands: dict[str, list[str]] = {band: [] for band in [*BANDS, "unknown (too little data)"]}
        for measure, r in zip(rows["measure"], rows["r"], strict=True):
            band = next((band for band, low in BANDS.items() if r >= low), list(bands)[-1])
            name = words.get(measure, measure)
            bands[band].append(name if pd.isna(r) else f"{name} ({r:.2f})")
        clauses = [f"{band} for {listed(names)}" for band, names in bands.items() if names]
        found.append(f"Between {between}, agreement of the {what} is {'; '.join(clauses)}.")
    return found


def judge(
    table: pd.DataFrame,
    fits: dict[str, Estimates],
    model: str | None,
    simulated: bool,
    words: dict[str, str],
) -> str:
    """`words` says what to call each score."""
    found = _bands(table[table["kind"] == "stay"], "stay scores", words)
    grades = {f"{model} to {split}": fit.grade for split, fit in fits.items()}
    if failed := failed_fits(grades):
        found.append(f"No verdict on the parameters, because the fit of {listed(failed)} failed.")
    else:
        found += _bands(table[table["kind"] == "parameter"], f"parameters of {model}", words)
    if fits:
        graded = "; ".join(f"{split}: {fit.grade}" for split, fit in fits.items())
        found.append(f"Each was fitted separately ({graded}).")
    if any(fit.covariates for fit in fits.values()):
        found.append("What the covariates explain was removed from the parameters first.")
    found += ["These labels go by r alone: see the table's intervals too.", ATTENUATED]
    return verdict(found, simulated)
