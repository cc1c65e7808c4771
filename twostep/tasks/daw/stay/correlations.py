"""How stay measures, a model's parameters and earnings go together across subjects."""

from itertools import combinations

import pandas as pd

from twostep.analysis.classical import pearson
from twostep.tasks.daw.stay.scores import WEIGHTS


def correlations(stay: pd.DataFrame, parameters: pd.DataFrame | None = None) -> pd.DataFrame:
    """Every pair once, each over the subjects who have both. The tables are indexed by subject.

    There is no p-value, since the two of every pair come from the same trials.
    """
    columns = [stay[[*WEIGHTS, "mf_diff", "mb_diff"]], parameters, stay[["mean_reward"]]]
    table = pd.concat([part for part in columns if part is not None], axis=1)
    rows = [
        {"x": x, "y": y, **pearson(table[x], table[y])._asdict()}
        for x, y in combinations(table.columns, 2)
    ]
    return pd.DataFrame(rows, columns=["x", "y", "r", "n"])
