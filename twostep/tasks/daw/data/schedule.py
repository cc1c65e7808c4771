"""The reward schedule: scaling it, and checking it against the rewards that were paid."""

from itertools import permutations

import numpy as np
import pandas as pd

from twostep.data.locate import Entry
from twostep.data.order import run_starts
from twostep.data.problems import Problems
from twostep.data.table import RawTrials
from twostep.tasks.daw.data.settings import SCHEDULE

CLEARLY_BETTER = 5  # standard errors
SAMPLE = 200_000  # trials; more add nothing


def scale_schedule(raw: RawTrials, entry: Entry, problems: Problems) -> None:
    """Bring the schedule to 0-1. It holds probabilities, or magnitudes in the rewards' unit."""
    binary = raw.table["reward"].nunique() <= 2
    low, high = entry.get("schedule_range") or ([0, 1] if binary else entry["reward_range"])
    for role in SCHEDULE:
        values, column = raw.table[role].to_numpy(), entry["columns"][role]
        wrong = (values < low) | (values > high)
        if len(outside := np.flatnonzero(wrong)):
            problems.tolerate(
                column,
                f"The schedule has values outside {low} to {high}. If it is on another scale, give "
                "that, as in `schedule_range: [0, 100]` for percentages.",
                (f"{raw.place(i)}, column '{column}': {values[i]:g}" for i in outside),
                len(outside),
            )
        raw.table[role] = np.where(wrong, np.nan, np.round((values - low) / (high - low), 12))


def bridge_schedule(trials: pd.DataFrame, problems: Problems) -> list[str]:
    """Simulated agents need a value on every trial. It drifts, so only a neighbour's serves."""
    columns = [role for role in SCHEDULE if role in trials and trials[role].hasnans]
    for role in columns:
        run = np.cumsum(run_starts(trials))
        trials[role] = trials[role].groupby(run).ffill(limit=1).groupby(run).bfill(limit=1)
        if trials[role].hasnans:
            problems.add(
                f"Some subjects have no value of {role} on several trials in a row.",
                "Fill in the true values, or remove the schedule from `columns`.",
                (f"'{name}'" for name in trials.loc[trials[role].isna(), "subject"].unique()),
            )
    note = "An unknown value of the reward schedule is replaced by that of the trial next to it."
    return [note] if columns else []


def check_schedule(raw: RawTrials, entry: Entry, problems: Problems) -> None:
    """Refuse columns that would predict the rewards clearly better in another order or unit."""
    trials = raw.table.iloc[:: len(raw.table) // SAMPLE + 1].dropna(subset=["reward", *SCHEDULE])
    if len(trials) < 2:
        return
    option = (2 * trials["state"] + trials["choice2"] - 3).to_numpy()
    schedule, reward = trials[list(SCHEDULE)].to_numpy(), trials["reward"].to_numpy()
    if abs((gap := reward - schedule[np.arange(len(trials)), option]).mean()) > (
        0.1 + CLEARLY_BETTER * gap.std() / np.sqrt(len(gap))
    ):
        problems.add(
            f"On a scale of 0 to 1 the mean reward is {reward.mean():.2f}, but the schedule of the "
            f"chosen options gives {(reward - gap).mean():.2f}.",
            "Check `schedule_range` and the order of the columns, state 1's options first.",
        )
        return
    gains = {}
    for order in permutations(range(4)):
        gain = gap**2 - (reward - schedule[np.arange(len(trials)), np.array(order)[option]]) ** 2
        if gain.mean() > CLEARLY_BETTER * gain.std() / np.sqrt(len(gain)) and len(gain) >= 100:
            gains[order] = gain.mean()
    if gains:
        names = [entry["columns"][SCHEDULE[i]] for i in max(gains, key=gains.__getitem__)]
        problems.add(
            "The schedule's columns do not belong to the options that they are given for.",
            f"As schedule1 to schedule4, the order {', '.join(map(str, names))} fits the rewards.",
        )
