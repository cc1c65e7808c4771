"""Slower second choices after rare transitions, a sign that the transitions are known."""

import numpy as np
import pandas as pd

from twostep.analysis.classical import mean_test

NO_TIMES = "The data hold no second-stage response times."
TOO_FEW = "Too few subjects have differing response times after both kinds of transition."


def subject_slowing(trials: pd.DataFrame) -> pd.DataFrame:
    """Each subject's mean second-stage response time, in ms, by that trial's transition."""
    times = trials.get("rt2", pd.Series(np.nan, trials.index))
    common = trials["choice1"] == trials["state"]
    split = pd.DataFrame({"common": times.where(common), "rare": times.where(~common)})
    means = split.groupby(trials["subject"], sort=False).mean()
    return means.assign(slowing=means["rare"] - means["common"]).reset_index()


def group_slowing(subjects: pd.DataFrame) -> pd.DataFrame:
    """A paired t-test, as one row."""
    both, test = subjects.dropna(), mean_test(subjects["slowing"])
    timed = subjects[["common", "rare"]].notna().any(axis=None)
    flag = NO_TIMES if not timed else TOO_FEW if np.isnan(test.estimate) else ""
    means = {kind: both[kind].mean() for kind in ("common", "rare")}
    return pd.DataFrame([{**means, **test._asdict(), "n": len(both), "flag": flag}])
