"""The model-based weight along each subject's trials, and how switching goes with it."""

import pandas as pd

from twostep.tasks.arbitration.measures import CELL, both_ways, trial_measures

KEYS = ["subject", "session", "trial"]
SWITCHING_FACTORS = ("weight", "goal_change")
WITHIN = "switching_within_condition"
SWITCHING = [*both_ways("switching"), WITHIN]


def weighted_trials(trials: pd.DataFrame, trialwise: pd.DataFrame) -> pd.DataFrame:
    """The trials' measures, with the weight at each choice and the mean of the two."""
    stages = ["weight_mb_stage1", "weight_mb_stage2"]
    table = trial_measures(trials).merge(trialwise[KEYS + stages], "left", KEYS, validate="1:1")
    return table.assign(weight_mb=table[stages].mean(axis=1))


def weight_by_condition(weighted: pd.DataFrame) -> pd.DataFrame:
    return weighted.groupby(CELL)[["weight_mb"]].mean().reset_index()


def switching_by_weight(weighted: pd.DataFrame) -> pd.DataFrame:
    """Switching by the weight at the second choice (2: above the subject's median) and goal change.

    Complexity raises both the weight and the number of actions to switch to, so WITHIN splits at
    the subject's median in each condition instead.
    """

    def means(within: list[str], measures: list[str]) -> pd.DataFrame:
        weight = weighted["weight_mb_stage2"]
        median = weighted.groupby(within)["weight_mb_stage2"].transform("median")
        levels = weighted.assign(weight=1 + (weight > median), goal_change=weighted.goal_change + 1)
        levels = levels.dropna(subset="goal_change").astype({"goal_change": int})
        return levels.groupby(["subject", *SWITCHING_FACTORS])[measures].mean()

    overall = means(["subject"], both_ways("switching"))
    within = means(CELL, ["switching"]).rename(columns={"switching": WITHIN})
    return overall.join(within, how="outer").reset_index()
