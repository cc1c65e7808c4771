"""The authors' MATLAB files: a behaviour matrix and an event log for each session."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat, savemat

from twostep.errors import InputError
from twostep.tasks.arbitration import task

BEHAVIOUR, EVENTS = "HIST_behavior_info", "HIST_event_info"
WIDTH = 20
# Places in the behaviour matrix, from 1. Its own onsets are not used: some contradict the log.
CODES = {"block": 1, "condition": 3, "state": 5, "final_state": 6, "choice1": 7, "choice2": 8}
COLUMNS = CODES | {"rt1": 9, "rt2": 10, "reward": 16, "value1": 18, "value2": 19, "value3": 20}
TIMES = ("rt1", "rt2")  # no model needs them, so the reader judges them
# Rows of the event log, from 0. An event is a state (give or take 0.1), 20 + an action, or:
TIME, EVENT = 3, 6
TIMEOUT = -99
REMEDY = "Restore the file from its source."


def _bad_cells(trials: pd.DataFrame) -> Iterator[tuple[str, pd.Series, str]]:
    """Each column with its faulty rows. A caller stops at a fault: later checks rest on it."""
    for name in (name for name in COLUMNS if name not in TIMES):
        yield name, ~np.isfinite(trials[name]), "a number"
    yield "condition", ~trials["condition"].isin(task.CONDITIONS.index), "1 to 4"
    yield "choice1", ~trials["choice1"].isin([1, 2]), "1 or 2"
    yield "state", ~trials["state"].isin([2, 3]), "2 or 3"
    offered = 2 * trials["condition"].map(task.CONDITIONS["complexity"])
    on_offer = trials["choice2"].isin([1, 2, 3, 4]) & (trials["choice2"] <= offered)
    yield "choice2", ~on_offer, "an action that the condition offers"
    primary, secondary = task.successors(trials["state"], trials["choice2"]).T
    astray = (trials["final_state"] != primary) & (trials["final_state"] != secondary)
    yield "final_state", astray, "a state that the second action leads to"
    for name in task.VALUES:
        yield name, ~trials[name].between(0, 10), "0 to 10"
    token = task.token_value(trials, trials["final_state"])
    paid = (trials["reward"] == 0) | (trials["reward"] == token)
    yield "reward", ~paid, "0 or the value of the token reached"


def _behaviour(matrix: task.Array, place: str) -> pd.DataFrame:
    if matrix.ndim != 2 or matrix.shape[1] != WIDTH or not len(matrix):
        raise InputError(f"{place}: {BEHAVIOUR} is not a matrix of {WIDTH} columns. {REMEDY}")
    trials = pd.DataFrame({name: matrix[:, at - 1] for name, at in COLUMNS.items()}, dtype=float)
    for name, bad, expected in _bad_cells(trials):
        if bad.any():
            row = int(np.argmax(bad))
            raise InputError(
                f"{place}, row {row + 1}, column {COLUMNS[name]} ({name}): found "
                f"{trials[name][row]:g}, expected {expected} ({bad.sum()} such rows). {REMEDY}"
            )
    return trials.astype(dict.fromkeys(CODES, int))


def _session(matrix: task.Array, log: task.Array, place: str) -> pd.DataFrame:
    trials = _behaviour(matrix, place)
    if log.ndim != 2 or len(log) <= EVENT:
        raise InputError(f"{place}: {EVENTS} has too few rows. {REMEDY}")
    event = log[EVENT]
    shown = (event > 0.8) & (event < 12)
    answers = event[(event == TIMEOUT) | ((event > 20) & (event < 25))]
    states = np.column_stack([np.ones(len(trials)), trials[["state", "final_state"]]]).ravel()
    choices, onsets = trials[["choice1", "choice2"]].to_numpy().ravel(), log[TIME, shown]
    if not (
        np.array_equal(event[shown].round(), states)
        and len(answers) == len(choices)
        and ((answers == TIMEOUT) | (answers == 20 + choices)).all()
        and (np.diff(onsets) > 0).all()
    ):
        raise InputError(f"{place}: {EVENTS} does not log the trials of {BEHAVIOUR}. {REMEDY}")
    trials[["timeout1", "timeout2"]] = (answers == TIMEOUT).reshape(-1, 2).astype(int)
    trials[["onset1", "onset2", "onset3"]] = onsets.reshape(-1, 3)
    trials[["rt1", "rt2"]] *= 1000
    trials.insert(0, "trial", np.arange(len(trials)) + 1)
    return trials.join(task.CONDITIONS, on="condition")


def read_sessions(file: Path) -> list[pd.DataFrame]:
    """Each session's trials, with response times in ms and onsets in s from the session's start."""
    try:
        content = loadmat(file, variable_names=[BEHAVIOUR, EVENTS])
    except Exception as error:  # SciPy has no one kind of error for a damaged file
        raise InputError(f"{file} is not a whole MATLAB v5 file ({error}). {REMEDY}") from None
    for name in (BEHAVIOUR, EVENTS):
        if name not in content or content[name].dtype != object or not content[name].size:
            raise InputError(f"{file} has no cell array {name} with a cell per session. {REMEDY}")
    matrices, logs = content[BEHAVIOUR].ravel(), content[EVENTS].ravel()
    if len(matrices) != len(logs):
        raise InputError(f"{file} has {len(matrices)} sessions but {len(logs)} logs. {REMEDY}")
    return [
        _session(matrix, log, f"{file}, session {number}")
        for number, (matrix, log) in enumerate(zip(matrices, logs, strict=True), start=1)
    ]


def write_sessions(sessions: list[pd.DataFrame], file: Path) -> None:
    """Write all that read_sessions() reads, and zeros for the rest."""
    matrices, logs = np.empty((2, 1, len(sessions)), dtype=object)
    for number, trials in enumerate(sessions):
        seconds = trials.assign(rt1=trials["rt1"] / 1000, rt2=trials["rt2"] / 1000)
        matrix = np.zeros((len(trials), WIDTH))
        matrix[:, [at - 1 for at in COLUMNS.values()]] = seconds[list(COLUMNS)]
        log = np.zeros((10, len(trials), 5))
        log[TIME, :, ::2] = seconds[["onset1", "onset2", "onset3"]]
        log[TIME, :, 1::2] = log[TIME, :, :4:2] + seconds[["rt1", "rt2"]].to_numpy()
        log[EVENT, :, 0], log[EVENT, :, 2::2] = 1, trials[["state", "final_state"]]
        timed_out = trials[["timeout1", "timeout2"]] == 1
        log[EVENT, :, 1::2] = np.where(timed_out, TIMEOUT, 20 + trials[["choice1", "choice2"]])
        matrices[0, number], logs[0, number] = matrix, log.reshape(10, -1)
    savemat(file, {BEHAVIOUR: matrices, EVENTS: logs})
