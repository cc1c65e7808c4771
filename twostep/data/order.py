"""Checks that subjects, sessions and trial numbers put the trials in one clear order."""

import json
from itertools import groupby, islice, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.cells import BLANKS, Mask, code, look_alikes
from twostep.data.locate import Entry
from twostep.data.problems import Problems, listing
from twostep.data.table import RawTrials

ENOUGH_TRIALS = 20  # below this, agreement or constancy may be chance
FEWEST_IN_TURN = 5  # trials; fewer may fit into another session's gaps by chance
NEIGHBOURS = 4  # later sessions that each is compared with, so that time stays linear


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
            "Remove any copies, and leave out practice with `drop_rows`. If the count restarts "
            "where the task began afresh, name the `session` column. If it restarts in blocks "
            "while learning goes on, number the trials straight through.",
            (f"trial {trial[i]} of {raw.who(i)}, also at {raw.place(i - 1)}" for i in repeats),
            len(repeats),
        )
    elif later.sum() >= ENOUGH_TRIALS and not (later & (step == 1)).any():
        problems.add(
            f"No two trials have consecutive numbers (see {raw.place(int(later.argmax()))}).",
            "Give as `trial` a column that counts trials in steps of 1.",
        )
    gaps = int((step[later & (step > 1)] - 1).sum())
    if min(gaps, raw.filtered) > len(trial) / 4:
        problems.add(
            f"The row filter leaves {gaps:,} gaps between the {len(trial):,} trials that it keeps.",
            "People learnt from the trials in between, and a model must too. Use `keep_rows` and "
            "`drop_rows` for practice or whole sessions, and not for a condition that changes "
            "from trial to trial.",
        )


def _take_turns(columns: NDArray[np.int32], first: slice, second: slice) -> bool:
    """Whether one person played two sessions' trials in turn."""
    a, b = columns[0, first], columns[0, second]
    if max(a[0], b[0]) < min(a[-1], b[-1]) and set(a.tolist()).isdisjoint(b.tolist()):
        return True
    # Where each is counted apart, the rows show it, unless they were sorted or shuffled.
    trial, file, row = np.hstack([columns[:, first], columns[:, second]])
    if np.ptp(file) or (np.diff(row) < 0).sum() > 1:
        return False
    order = np.argsort(row)
    stretches = np.diff(np.flatnonzero(np.diff(order < len(a), prepend=2, append=2)))
    in_order = all((np.diff(columns[2, part]) > 0).all() for part in (first, second))
    often = len(stretches) > max(10, len(row) / 10)
    in_blocks = in_order and (stretches >= 2 * FEWEST_IN_TURN).sum() > 2
    return bool((often or in_blocks) and (np.diff(trial[order]) < 0).any())


def _check_interleaving(raw: RawTrials, problems: Problems) -> None:
    columns, subject = raw.table[["trial", "file", "row"]].to_numpy().T, raw.table["subject"].array
    bounds = pairwise([*np.flatnonzero(run_starts(raw.table)), len(subject)])
    runs = (slice(start, end) for start, end in bounds if end - start >= FEWEST_IN_TURN)
    places: list[tuple[int, int]] = []
    for _, group in groupby(runs, lambda run: subject[run.start]):
        own = list(group)
        pairs = ((a, b) for i, a in enumerate(own, start=1) for b in own[i : i + NEIGHBOURS])
        places += islice(((a.start, b.start) for a, b in pairs if _take_turns(columns, a, b)), 1)
    if places:
        problems.add(
            "The trials of some sessions interleave, so each learner would miss those in between.",
            "A session is a run of the task from its start. A condition that changes within a run "
            "is none: take it out of `columns`, with `sessions` and `session_labels`, and number "
            "the trials in the order played.",
            (f"{raw.who(a)} and {raw.who(b)}" for a, b in places),
            len(places),
        )


def _check_ids(raw: RawTrials, entry: Entry, problems: Problems) -> None:
    table = raw.table
    if alike := look_alikes(table["session"].cat.categories):
        fault = "Some sessions' labels differ only in case, by leading zeros or by '.0'."
        problems.add(fault, "Spell each label one way.", map(listing, alike))

    starts = np.flatnonzero(np.diff(table["subject"].cat.codes, prepend=-1))
    rows = np.diff(starts, append=len(table))
    # NA may be someone's initials, but then it has about as many rows as other ids.
    blank = np.isin([code(name) for name in table["subject"].cat.categories], BLANKS)
    if len(lost := starts[blank & (rows < 0.75 * np.median(rows))]):
        fault = "Some ids look like the mark of a missing value."
        problems.add(fault, "Fill in the true ids, or rename a real one.", map(raw.who, lost))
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
            "If they are blocks of one run in which learning goes on, remove `session`. To give "
            "each person one set of parameters for all of them, add `sessions: pooled`. "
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
    _check_interleaving(raw, problems)
