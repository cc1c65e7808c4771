"""Checks that span rows: do these trials belong to the task that the study file describes?"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from twostep.data.cells import Mask
from twostep.data.locate import Entry
from twostep.data.order import ENOUGH_TRIALS, check_order, run_starts
from twostep.data.problems import Problems
from twostep.data.repeats import Course, check_repeats
from twostep.data.table import RawTrials
from twostep.tasks.daw.data.decode import MAPPING_REMEDY
from twostep.tasks.daw.data.rewards import check_rewards

# The chance that sound data fail a test of transitions, for any number of subjects.
FALSE_ALARM = 1e-4
# The same where all see one sequence. It is higher, or 0.8 would seldom be told from 0.7.
SHARED_FALSE_ALARM = 0.01
SHARE_TOLERANCE = 0.03  # a share that is off by less does no harm
FEWEST_RARE = 0.02  # share of transitions
COURSE = Course(["choice1", "state", "choice2", "reward"], ["choice1", "choice2"], ["rt1", "rt2"])
ENOUGH_SUBJECTS = 5  # below this, everyone may keep to one option


def _surprise(common: Any, trials: Any, probability: float) -> NDArray[np.float64]:
    """The two-sided binomial p-value."""
    tails = bdtr(common, trials, probability), bdtr(trials - common, trials, 1 - probability)
    return np.asarray(2 * np.minimum(*tails))


def _check_transitions(raw: RawTrials, played: Mask, entry: Entry, problems: Problems) -> None:
    declared, choice = entry["transition_probability"], raw.table["choice1"].to_numpy()
    common = played & (choice == raw.table["state"].to_numpy())

    def contradicts(rows: Mask) -> bool:
        hits, trials = int((common & rows).sum()), int(rows.sum())
        if abs(hits - declared * trials) <= SHARE_TOLERANCE * trials:
            return False
        # A sequence that is replayed to everyone is one draw, however many people see it.
        number = np.unique(raw.table["trial"][rows], return_inverse=True)[1]
        scatter = np.square(np.bincount(number, common[rows] - hits / trials)).sum()
        copies = max(1, scatter / max(1, hits * (1 - hits / trials)))
        once = _surprise(round(hits / copies), round(trials / copies), declared)
        return bool(_surprise(hits, trials, declared) < FALSE_ALARM and once < SHARED_FALSE_ALARM)

    starts = np.flatnonzero(run_starts(raw.table))
    hits, trials = (np.add.reduceat(rows, starts, dtype=np.int32) for rows in (common, played))
    odd = np.flatnonzero(_surprise(hits, trials, declared) < FALSE_ALARM / len(starts))
    if len(odd):
        problems.add(
            f"Some subjects' shares of common transitions contradict {declared}.",
            f"Near {1 - declared:.0%}, their mapping may be swapped: if your records agree, add "
            "`swapped_when` or `swapped_subjects`. "
            "Near 50%, choice1 may hold the screen side, not the option.",
            (f"{raw.who(starts[i])}: {hits[i] / trials[i]:.0%} of {trials[i]}" for i in odd),
            len(odd),
        )
    by_choice = [played & (choice == option) for option in (1, 2)]
    share = hits.sum() / max(trials.sum(), 1)
    if trials.sum() >= 2 * ENOUGH_TRIALS and not FEWEST_RARE <= share <= 1 - FEWEST_RARE:
        problems.add(
            f"{share:.1%} of transitions are common.",
            f"Check that column '{entry['columns']['choice1']}' and the state do not repeat each "
            "other. A task without rare transitions has another structure, and cannot be analysed.",
        )
    elif contradicts(played):
        remedy = (
            "Correct `transition_probability` only if the task was programmed with another. If it "
            "was not, some people's mapping is swapped, or their choices are sides of the screen."
        )
        if share < 0.45:
            remedy = MAPPING_REMEDY
        elif share < 0.55:
            remedy = f"Does choice1 hold the side of the screen, not the option? {MAPPING_REMEDY}"
        fault = (
            f"{share:.1%} of transitions are common, but `transition_probability` is {declared}."
        )
        problems.add(fault, remedy)
    elif not len(odd) and any(map(contradicts, by_choice)):
        first, second = ((common & rows).sum() / max(rows.sum(), 1) for rows in by_choice)
        problems.add(
            f"Transitions are {first:.0%} common after one choice, {second:.0%} after the other.",
            "The models need one probability for both. This task has another structure.",
        )


def _check_values(raw: RawTrials, played: Mask, entry: Entry, problems: Problems) -> None:
    table, columns = raw.table, entry["columns"]
    if len(table["subject"].cat.categories) >= ENOUGH_SUBJECTS:
        for role in ("choice1", "choice2"):
            if np.ptp(table[role].to_numpy()[played]) == 0:
                problems.add(
                    f"Column '{columns[role]}' holds the same option on every complete trial.",
                    "Check `codes` and `missed`. The task must offer two options at each stage.",
                )
        state, second = (table[role].to_numpy()[played] for role in ("state", "choice2"))
        if np.ptp(second) and np.ptp(state ^ second) == 0:
            problems.add(
                f"Column '{columns['choice2']}' only repeats the state.",
                "Give the column of the second choice. The task must offer two options there.",
            )
        if "left" in table and np.ptp((table["left"] ^ table["choice1"]).to_numpy()[played]) == 0:
            problems.add(
                f"By column '{columns['left']}', everyone always chose the same side.",
                "As `left`, give the option that was shown on the left, whichever was chosen.",
            )
    check_rewards(raw, played, entry, problems)
    for role in (role for role in ("rt1", "rt2") if role in table):
        median = table[role].median()
        if np.isnan(median):
            problems.add(f"Column '{columns[role]}' holds no times.", "Remove it from `columns`.")
        elif median < 20 or median > 60_000:
            problems.add(
                f"With `rt_unit: {entry['rt_unit']}`, the median response in column "
                f"'{columns[role]}' takes {median / 1000:g} s.",
                "Correct `rt_unit`, or give a column of response times.",
            )


def _check_swaps(raw: RawTrials, played: Mask, problems: Problems) -> None:
    """Swapping single trials turns sides into options. Swapping blocks hides a reversal."""
    table = raw.table.filter(["subject", "session", "swapped"])[played]
    within = ~run_starts(table)
    changes = table.index[within & np.diff(table["swapped"], prepend=False)]
    if len(changes) and (len(changes) < within.sum() / 5 or "left" in raw.table):
        problems.add(
            "`swapped_when` changes within a session, so one option would count as two.",
            "Use it for a mapping that differs between people or sessions, and give options, not "
            "sides, as `choice1`. A task whose transitions reverse cannot be analysed.",
            map(raw.who, changes),
            len(changes),
        )


def validate(raw: RawTrials, entry: Entry, problems: Problems) -> None:
    played = ~(raw.table["missed"] | raw.table["faulty"]).to_numpy()
    check_order(raw, entry, problems)
    compared = ["subject", "session", "trial", *COURSE.events, *COURSE.times]
    check_repeats(raw.table.filter(compared)[played], COURSE, raw.who, problems)
    _check_transitions(raw, played, entry, problems)
    if "swapped_when" in entry:
        _check_swaps(raw, played, problems)
    # Faulty rows may hold the values that these checks would miss.
    if played.sum() >= ENOUGH_TRIALS and not raw.table["faulty"].any():
        _check_values(raw, played, entry, problems)
