"""A session or a half of a data set, as a data set of its own."""

from typing import Any

import numpy as np
import pandas as pd

from twostep.errors import InputError


def half(trials: pd.DataFrame, which: int) -> pd.DataFrame:
    """Each subject's first or second half. The second keeps the first, unscored, to learn from."""
    scored = trials["scored"] if "scored" in trials else pd.Series(1, trials.index)
    by_subject = scored.groupby(trials["subject"], sort=False)
    total = by_subject.transform("sum")
    later = by_subject.cumsum() > total // 2
    if which == 1:
        return trials[~later & (total > 1)]
    return trials.assign(scored=later.astype(int))[total > 1]


def restrict(
    trials: pd.DataFrame, covariates: pd.DataFrame, dataset: dict[str, Any], name: str
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The covariates and record of a split that has these trials.

    Covariates keep the whole data set's centre and scale, so that the splits' group means compare.
    """
    kept = covariates[covariates["subject"].isin(trials["subject"])]
    design = np.column_stack([np.ones(len(kept)), kept.drop(columns="subject")]).astype(float)
    if trials.empty:
        raise InputError(f"{name} has no trials. Check `session_labels` and the exclusions.")
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise InputError(
            f"{name}: without the subjects who have a single trial, the covariates' effects cannot "
            "be told apart. Exclude those subjects with `exclude: {min_trials: 20}`."
        )
    return kept, dataset | {"name": name, "subjects": len(kept), "trials": len(trials)}
