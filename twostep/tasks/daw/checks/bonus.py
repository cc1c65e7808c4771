"""How much the exploration bonus weighs beside the model-based value."""

import numpy as np
import pandas as pd

from twostep.equations.model import Model


def bonus_ratio(model: Model, subjects: pd.DataFrame, trialwise: pd.DataFrame) -> pd.DataFrame:
    """phi·bonus / (beta_mb·Q_MB) at the posterior means, averaged over trials and both options.

    Blank for a subject whose weighted value is ever 0; no rows if the model lacks either weight.
    """
    fixed = {each.name: each.fixed for each in model.parameters if each.fixed is not None}
    weights = subjects.set_index("subject")[model.names].assign(**fixed)
    if not {"phi", "beta_mb"} <= set(weights):
        return pd.DataFrame(columns=["subject", "ratio"])
    unweighted = sum(trialwise[f"bonus{a}"] / trialwise[f"q_mb{a}"] for a in (1, 2)) / 2
    mean = pd.Series(unweighted).groupby(trialwise["subject"]).mean(skipna=False)
    ratio = (weights["phi"] / weights["beta_mb"] * mean).reindex(weights.index)
    return ratio.where(np.isfinite(ratio)).rename("ratio").reset_index()
