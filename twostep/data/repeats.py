"""Stretches of trials that occur twice, as they do when rows or files have been copied.

Short stretches agree by chance, and long ones do among people who keep to one option or who are
all shown the same outcomes. So a stretch counts as a copy only if it is too surprising for that.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.order import run_starts
from twostep.data.problems import Problems

type Array = NDArray[Any]

SHORTEST = 20  # trials
SHORTEST_TIMED = 8  # where the response times agree too
FALSE_ALARM = 1e-4  # for a data set of any size
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


class Course(NamedTuple):
    """The columns that tell what happened in one of a task's trials."""

    events: list[str]  # in the order in which they happen, ending with the reward
    choices: list[str]  # those of them that are up to the subject
    times: list[str]


def _hashed(*columns: Array) -> Array:
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed *= _MIXER
        mixed += pd.util.hash_array(column)
    return mixed


def _surprise(values: Array, *context: Array) -> Array:
    """Minus the log of each value's share among the rows that have its context."""
    groups = (pd.factorize(_hashed(*keys))[0] for keys in (context, (values, *context)))
    around, same = (np.bincount(group)[group] for group in groups)
    return np.asarray(np.log(around / same))


def _matches(trials: Array, run: Array, width: int) -> Iterator[tuple[int, int, int]]:
    """Where a stretch of at least `width` trials starts, where it starts again, and its length."""
    if len(trials) <= width:
        return
    count = len(trials) - width + 1
    windows = trials[:count].copy()
    for step in range(1, width):
        windows *= _MIXER
        windows += trials[step : step + count]
    start = np.flatnonzero(run[:count] == run[width - 1 :])
    start = start[np.argsort(windows[start], kind="stable")]
    again = np.flatnonzero(np.diff(windows[start]) == 0)
    order = np.argsort(start[again + 1])
    first, second = start[again][order], start[again + 1][order]
    opens = np.flatnonzero((np.diff(first, prepend=-2) != 1) | (np.diff(second, prepend=-2) != 1))
    lengths = np.diff(opens, append=len(first)) + width - 1
    yield from zip(first[opens].tolist(), second[opens].tolist(), lengths.tolist(), strict=True)


def _evidence(
    events: Mapping[str, Array], choices: list[str], times: list[Array], run: Array, trial: Array
) -> tuple[Array, Array]:
    """Running sums of surprise: for a match anywhere, and for one at the same trial numbers."""
    *earlier, reward = events.values()
    columns = [*earlier, reward > reward.mean()]
    anywhere, in_step = np.zeros((2, len(run)))
    for i, (name, column) in enumerate(zip(events, columns, strict=True)):
        last = np.roll(column, 1), np.roll(columns[-1], 1)
        own = _surprise(column, run, *columns[:i], *last)
        anywhere += own
        # People who are shown the same outcomes choose more alike than their own habits explain.
        in_step += own / 2 if name in choices else _surprise(column, trial, *columns[:i])
    for time in times:
        own = _surprise(time, run) * (time != np.roll(time, 1)) * ~np.isnan(time)
        anywhere, in_step = anywhere + own, in_step + own
    return np.append(0, anywhere.cumsum()), np.append(0, in_step.cumsum())


def check_repeats(
    table: pd.DataFrame, course: Course, where: Callable[[int], str], problems: Problems
) -> None:
    """`table` holds complete trials, and `where` names the place of one by its index."""
    run, trial = np.cumsum(run_starts(table)), table["trial"].to_numpy()
    sizes, columns = np.bincount(run), {name: table[name].to_numpy() for name in course.events}
    times = [table[name].to_numpy() for name in course.times if name in table]
    needed = np.log(max(len(table), 1) ** 2 / 2 / FALSE_ALARM)
    found: dict[tuple[int, int], str] = {}
    for clock, width in [([], SHORTEST), (times, SHORTEST_TIMED)][: 1 + bool(times)]:
        if not (matches := list(_matches(_hashed(*columns.values(), *clock), run, width))):
            continue
        anywhere, in_step = _evidence(columns, course.choices, clock, run, trial)
        for first, second, length in matches:
            sums = in_step if trial[first] == trial[second] else anywhere
            surprise = min(sums[start + length] - sums[start] for start in (first, second))
            whole = SHORTEST <= length == sizes[run[first]] == sizes[run[second]]
            # Two people who never switch, and are shown the same outcomes, agree throughout.
            switches = np.diff(columns[course.choices[0]][first : first + length]).any()
            if surprise > needed or (whole and switches):
                places = " and from ".join(where(table.index[start]) for start in (first, second))
                found.setdefault((run[first], run[second]), f"{length} trials from {places}")
    if found:
        problems.add(
            "Some stretches of identical trials occur twice.",
            "One of each is probably a copy. Restore the rows from the original files, or leave "
            "the person out with `exclude: {subjects: [...]}`.",
            found.values(),
        )
