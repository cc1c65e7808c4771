"""The behavioural measures, which need no model.

The published figures keep the trials on which the computer chose after a timeout. So each measure
comes twice: under its name, and under its name + ANSWERED without those trials.
"""

import numpy as np
import pandas as pd

from twostep.analysis.classical import mean_test
from twostep.tasks.arbitration import task
from twostep.tasks.arbitration.encoding import TIMEOUTS

ANSWERED = "_without_timeouts"
CELL = ["subject", "condition", "uncertainty", "complexity"]
OF_ONE_TRIAL = ["optimality", "ceiling", "earning_ratio", "left_share"]
OF_TWO_TRIALS = ["switching", "consistency_stage1", "consistency_stage2", "switching_goal_change"]
TESTED = ["optimality", "share_of_ceiling", "earning_ratio", "left_share", *OF_TWO_TRIALS]


def both_ways(*names: str) -> list[str]:
    return [name + suffix for suffix in ("", ANSWERED) for name in names]


def main_trials(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials["training"] == 0].reset_index(drop=True)


def goal_change(main: pd.DataFrame) -> pd.Series:
    """1 where no highest-valued token was also one on the trial before; blank on the first."""
    values = main[task.VALUES]
    best = values.eq(values.max(axis=1), axis=0).astype(float)
    shared = (best * best.groupby(main["subject"]).shift()).sum(axis=1, skipna=False)
    return (shared == 0).astype(float).where(shared.notna())


def trial_measures(trials: pd.DataFrame) -> pd.DataFrame:
    """A row per main trial. As in the paper, a subject's sessions are joined end to end."""
    main = main_trials(trials)
    main["timed_out"] = main[TIMEOUTS].max(axis=1)
    before = main.groupby("subject")[["choice1", "choice2", "timed_out"]].shift()
    repeated = (main[["choice1", "choice2"]] == before[["choice1", "choice2"]]).astype(float)
    repeated = repeated.where(before.notna())
    highest, state, change = main[task.VALUES].max(axis=1), main["state"], goal_change(main)
    table = main[[*CELL, "session", "trial"]].assign(
        goal=task.goal(main),
        goal_change=change,
        optimality=task.optimality(main, state, main["choice2"]),
        ceiling=task.optimality(main, state, task.ideal_choice(main, state)),
        earning_ratio=main["reward"] / highest.where(highest > 0),
        left_share=(main["choice1"] == task.LEFT).astype(float),
        switching=1 - repeated["choice2"],
        consistency_stage1=repeated["choice1"],
        consistency_stage2=repeated["choice2"],
        switching_goal_change=(1 - repeated["choice2"]).where(change == 1),
    )
    answered = main["timed_out"] == 0
    return table.join(table[OF_ONE_TRIAL].where(answered, axis=0).add_suffix(ANSWERED)).join(
        table[OF_TWO_TRIALS]
        .where(answered & (before["timed_out"] == 0), axis=0)
        .add_suffix(ANSWERED)
    )


def condition_means(measures: pd.DataFrame) -> pd.DataFrame:
    """A row per subject and condition. `share_of_ceiling` is 0 at chance and 1 at the ceiling."""
    means = measures.groupby(CELL)[both_ways(*OF_ONE_TRIAL, *OF_TWO_TRIALS)].mean()
    for suffix in ("", ANSWERED):
        room = means[f"ceiling{suffix}"] - 0.5
        gain = means[f"optimality{suffix}"] - 0.5
        means[f"share_of_ceiling{suffix}"] = gain / room.where(room > 1e-9)
    return means.reset_index()


def subject_scores(measures: pd.DataFrame) -> pd.DataFrame:
    """A row per subject. The slope is that of a trial's optimality on whether it was a switch."""

    def split(measure: str, by: str, levels: list[int]) -> pd.DataFrame:
        means = measures.groupby(["subject", by])[measure].mean().unstack()
        return means.reindex(index=np.unique(measures["subject"]), columns=levels)

    scores: dict[str, pd.Series] = {}
    for suffix in ("", ANSWERED):
        switching = split(f"switching{suffix}", "goal_change", [0, 1])
        earning = split(f"earning_ratio{suffix}", "uncertainty", [1, 2])
        left = split(f"left_share{suffix}", "goal", [1, 2, 3])
        optimality = split(f"optimality{suffix}", f"switching{suffix}", [0, 1])
        named = {
            "switching_goal_stay": switching[0],
            "switching_goal_change": switching[1],
            "earning_low_uncertainty": earning[1],
            "earning_high_uncertainty": earning[2],
            **{f"left_share_goal{token}": left[token] for token in left},
            "switching_slope": optimality[1] - optimality[0],
        }
        scores |= {name + suffix: values for name, values in named.items()}
    return pd.DataFrame(scores).reset_index(names="subject")


def t_tests(scores: pd.DataFrame) -> pd.DataFrame:
    """Each row tests whether `mean` differs from `baseline` across subjects."""
    rows = []
    for suffix in ("", ANSWERED):
        pairs = {
            "switching_by_goal_change": ("switching_goal_change", "switching_goal_stay"),
            "earning_by_uncertainty": ("earning_high_uncertainty", "earning_low_uncertainty"),
        }
        sides = {k: (scores[a + suffix], scores[b + suffix]) for k, (a, b) in pairs.items()}
        chance = {f"left_share_goal{token}": 0.5 for token in (1, 2, 3)} | {"switching_slope": 0}
        for name, level in chance.items():
            sides[name] = (scores[name + suffix], pd.Series(level, scores.index))
        for name, (first, second) in sides.items():
            difference = (first - second).dropna()
            test = mean_test(difference)
            rows.append(
                {
                    "test": name + suffix,
                    "mean": first[difference.index].mean(),
                    "baseline": second[difference.index].mean(),
                    **test._asdict(),
                    "t": test.estimate / test.se,
                    "n": len(difference),
                    "negative": int((difference < 0).sum()),
                }
            )
    return pd.DataFrame(rows)
