"""Random-effects model selection, in which each subject may follow a different model.

The model of Stephan et al. (2009), with the protection of Rigoux et al. (2014).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from twostep.analysis.model_frequencies import sample_frequencies
from twostep.analysis.verdicts import failed_fits, verdict

COLUMNS = [
    *("frequency", "frequency_low", "frequency_high"),
    *("exceedance", "protected_exceedance", "bor"),
]
CONVINCING = 0.95


def _obstacle(evidence: pd.DataFrame) -> str | None:
    if evidence.shape[1] < 2:
        return "Random-effects selection needs at least two models."
    if len(evidence) < 2:
        return "Random-effects selection needs at least two subjects."
    if not np.isfinite(evidence.to_numpy(float)).all():
        return "No verdict, because some subjects' evidence could not be computed."
    return None


def model_selection(evidence: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row per model, from log evidence with a row per subject and a column per model."""
    table = pd.DataFrame(np.nan, evidence.columns.rename("model"), COLUMNS)
    if not _obstacle(evidence):
        draws, log_bayes_factor = sample_frequencies(evidence.to_numpy(float), seed)
        risk = expit(-log_bayes_factor)
        chance = np.bincount(draws.argmax(axis=1), minlength=len(table)) / len(draws)
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        table = table.assign(
            frequency=draws.mean(axis=0),
            frequency_low=low,
            frequency_high=high,
            exceedance=chance,
            protected_exceedance=(1 - risk) * chance + risk / len(table),
            bor=risk,
        )
    return table.reset_index()


def _probability(value: float) -> str:
    return "over 0.99" if value > 0.99 else "under 0.01" if value < 0.01 else f"{value:.2f}"


def judge(
    table: pd.DataFrame,
    evidence: pd.DataFrame,
    grades: dict[str, str],
    simulated: bool,
    caveats: Sequence[str] = (),
) -> dict[str, Any]:
    """The model that is convincingly the most frequent, if there is one, and the verdict."""
    if obstacle := _obstacle(evidence):
        return {"selected": None, "verdict": verdict([obstacle], simulated, grades)}
    best = table.iloc[int(table["exceedance"].argmax())]
    convincing = best["protected_exceedance"] >= CONVINCING and not failed_fits(grades)
    opening = f"{best['model']} is the most frequent of these models"
    if not convincing:
        opening = f"No model is clearly the most frequent. {best['model']} leads"
    found = [
        f"{opening}, with an estimated {best['frequency']:.0%} of subjects and a protected "
        f"exceedance probability of {_probability(best['protected_exceedance'])} (the chance that "
        f"it is more frequent than every other; {CONVINCING} counts as clear).",
        f"The chance that all the models are equally frequent is {_probability(best['bor'])}.",
    ]
    selected = best["model"] if convincing else None
    return {"selected": selected, "verdict": verdict([*found, *caveats], simulated, grades)}
