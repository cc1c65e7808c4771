"""Checks that subjects, sessions and trial numbers put the trials in one clear order."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd

from twostep.data.cells import Mask
from twostep.data.locate import Entry
from twostep.data.problems import Problems, listing
from twostep.data.table import RawTrials

ENOUGH_TRIALS = 20  # below this, agreement or constancy may be chance


def run_starts(table: pd.DataFrame) -> Mask:
    """Marks the first row of each subject's session."""
    subject, session = (table[name].cat.codes.to_numpy() for name in ("subject", "session"))
    return np.logical_or(np.diff(subject, prepend=-1), np.diff(session, prepend=-1))


def _check_numbering(raw: RawTrials, problems: Problems) -> None:
    trial, later = raw.table["trial"].to_numpy(), ~run_starts(raw.table)
    step = np.diff(trial, prepend=0)
    if len(repeats := np.flatnonzero(later & (step == 0))):
        problems.add(
            "Some trials occur twice.",
            "Remove the copies. If the count restarts, name the `session` column, or leave out "
            "practice with `drop_rows`.",
            (f"trial {trial[i]} of {raw.who(i)}, also at {raw.place(i - 1)}" for i in repeats),
            len(repeats),
        )
    elif later.sum() >= ENOUGH_TRIALS and not (later & (step == 1)).any():
        problems.add(
            f"No two trials have consecutive numbers (see {raw.place(int(later.argmax()))}).",
            "Give as `trial` a column that counts trials in steps of 1.",
        )


def _check_ids(raw: RawTrials, entry: Entry, problems: Problems) -> None:
    table = raw.table
    spellings = defaultdict(list)
    for subject in table["subject"].cat.categories:
        spellings[subject.casefold()].append(subject)
    if alike := [listing(names) for names in spellings.values() if len(names) > 1]:
        problems.add("Some ids differ only in case.", "Spell each person's id one way.", alike)

    starts = np.flatnonzero(np.diff(table["subject"].cat.codes, prepend=-1))
    rows = np.diff(starts, append=len(table))
    strays = starts[rows <= 2]
    if len(strays) and rows.max() >= ENOUGH_TRIALS and "min_trials" not in entry.get("exclude", {}):
        problems.add(
            "Some ids occur in only one or two rows, and may be mistyped.",
            "Correct them. If these people really stopped, add `exclude: {min_trials: 20}`.",
            [raw.who(start) for start in strays],
        )


def check_sessions(sessions: list[str], entry: Entry, problems: Problems) -> None:
    line = f"`session_labels: {json.dumps(sessions, ensure_ascii=False)}`"
    separate = entry.get("sessions") == "separate"
    if len(sessions) > 1 and "sessions" not in entry:
        problems.add(
            f"There are several sessions: {listing(sessions)}.",
            "To give each person one set of parameters for all of them, add `sessions: pooled`. "
            f"For conditions such as drug and placebo, add `sessions: separate` and {line}.",
        )
    elif separate and len(sessions) < 2:
        problems.add(
            "`sessions: separate` needs two sessions or more.", "Name the `session` column."
        )
    elif separate and sorted(map(str, entry.get("session_labels", []))) != sessions:
        problems.add("`session_labels` must list the sessions in the data.", f"Write {line}.")


def check_order(raw: RawTrials, entry: Entry, problems: Problems) -> None:
    check_sessions(list(raw.table["session"].cat.categories), entry, problems)
    _check_numbering(raw, problems)
    _check_ids(raw, entry, problems)
