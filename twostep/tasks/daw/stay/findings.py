"""What the better regressions show, in plain words."""

from typing import Any

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.tasks.daw.stay.regression import SINGULAR

SIGNATURES = {
    "reward": "The model-free signature (the weight of reward)",
    "reward:transition": "The model-based signature (reward × transition)",
}


def _direction(row: Any) -> str:
    return "positive" if row["ci_low"] > 0 else "negative" if row["ci_high"] < 0 else "unclear"


def _lags(rows: pd.DataFrame) -> str:
    return f"{'lag' if len(rows) == 1 else 'lags'} {listed(map(str, rows['lag']))}"


def lagged_findings(lagged: pd.DataFrame) -> list[str]:
    if flag := lagged["flag"].iloc[0]:
        return [f"No lagged regression. {flag}"]
    found = []
    for term, name in SIGNATURES.items():
        rows = lagged[lagged["term"] == term]
        directions = rows.groupby([_direction(row) for _, row in rows.iterrows()], sort=False)
        found.append(f"{name} is {'; '.join(f'{d} at {_lags(own)}' for d, own in directions)}.")
    if (
        lagged.loc[lagged["term"].isin(list(SIGNATURES)) & (lagged["lag"] > 1), "ci_high"] < 0
    ).any():
        found.append("Differences between subjects alone can make a later lag slightly negative.")
    return [*found, "A lag counts trials back, and unclear means that the 95% interval holds 0."]


def corrected_findings(corrected: pd.DataFrame) -> list[str]:
    row = corrected.set_index("term").loc["reward:transition"]
    opening = "Corrected for having chosen the better option, the reward × transition weight is"
    if row["flag"] == SINGULAR:
        return [
            f"{opening} {row['boundary_estimate']:.2f} (standard error {row['boundary_se']:.2f}) "
            "in a singular fit, which is not tested."
        ]
    if row["flag"]:
        return [f"No correction for having chosen the better option. {row['flag']}"]
    meaning = {
        "positive": "a model-based signature remains",
        "negative": "the opposite of the model-based signature",
        "unclear": "no clear model-based signature",
    }
    return [
        f"{opening} {row['estimate']:.2f} (95% interval {row['ci_low']:.2f} to "
        f"{row['ci_high']:.2f}): {meaning[_direction(row)]}."
    ]


def slowing_findings(slowing: pd.DataFrame) -> list[str]:
    row = slowing.iloc[0]
    if row["flag"]:
        return [f"No test of slowing after rare transitions. {row['flag']}"]
    pace = {
        "positive": "slower, as expected of subjects who know the transitions",
        "negative": "faster, which knowing the transitions does not explain",
        "unclear": "not clearly slower",
    }
    return [
        f"After rare transitions, second choices are {pace[_direction(row)]} (rare minus common: "
        f"{row['estimate']:.0f} ms, 95% interval {row['ci_low']:.0f} to {row['ci_high']:.0f})."
    ]
