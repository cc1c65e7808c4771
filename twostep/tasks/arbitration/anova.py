"""The 2 × 2 repeated-measures ANOVA."""

import numpy as np
import pandas as pd
from statsmodels.stats.anova import AnovaRM

FACTORS = ("uncertainty", "complexity")
# Over the four cells, the second factor changing fastest: each factor's high level less its low.
_CONTRASTS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1], [1, -1, -1, 1]]) / 2


def anova(means: pd.DataFrame, measure: str, factors: tuple[str, str] = FACTORS) -> pd.DataFrame:
    """A row per effect, from a row per subject and cell. A subject needs all four cells.

    `difference` is a factor's high level less its low one; for the interaction, half the change
    in one factor's effect across the other.
    """
    cells = means.set_index(["subject", *factors])[measure].unstack(list(factors))
    cells = cells.reindex(columns=pd.MultiIndex.from_product([[1, 2]] * 2, names=factors)).dropna()
    scores = pd.DataFrame(cells.to_numpy(float) @ _CONTRASTS.T)
    n = len(scores)
    table = pd.DataFrame(
        {
            "measure": measure,
            "effect": [*factors, ":".join(factors)],
            "F": np.nan,
            "p": np.nan,
            "df1": 1,
            "df2": max(n - 1, 0),
            "ss": n * scores.mean() ** 2,
            "ss_error": (n - 1) * scores.var(),
            "difference": scores.mean(),
            "n": n,
        }
    )
    testable = table["ss_error"] > 1e-20
    if testable.any():
        complete = means[means["subject"].isin(cells.index)]
        fit = AnovaRM(complete, measure, "subject", list(factors)).fit().anova_table
        tests = fit.loc[table["effect"], ["F Value", "Pr > F"]].to_numpy()
        table.loc[testable, ["F", "p"]] = tests[testable]
    reason = "fewer than two subjects have all four cells" if n < 2 else "subjects do not differ"
    return table.assign(flag=np.where(testable, "", reason))


def anovas(
    means: pd.DataFrame, measures: list[str], factors: tuple[str, str] = FACTORS
) -> pd.DataFrame:
    return pd.concat([anova(means, measure, factors) for measure in measures], ignore_index=True)
