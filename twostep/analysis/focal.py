"""Which model the checks, the parameter figures and the further analyses describe."""

from collections.abc import Sequence

import pandas as pd

from twostep.files import PathLike, read_table
from twostep.fitting.grades import FAILED


def focal_index(candidates: Sequence[str], comparisons: Sequence[PathLike]) -> int:
    """The place of the model that most of these comparisons select; with none, of the first.

    Where they disagree or select nothing, it is the best predictor among the fits that held.
    """
    if not comparisons:
        return 0
    rows = pd.concat(map(read_table, comparisons))
    merit = ["selected", "held", "elpd"]
    totals = rows.assign(held=rows["grade"] != FAILED).groupby("model")[merit].sum()
    return candidates.index(totals.sort_values(merit).index[-1])
