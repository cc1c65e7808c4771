"""A stretch of trials that was copied is refused. One that agrees for other reasons is not."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.lab import COLUMNS, lab_trials, read_lab
from twostep.errors import InputError

EVENTS = ["c1", "s", "c2", "r"]


def pasted(trials, source, target, length, columns=EVENTS):
    trials = trials.copy()
    trials.loc[target : target + length - 1, columns] = trials[columns].to_numpy()[source:][:length]
    return trials


@given(st.integers(0, 99), st.integers(0, 60), st.integers(0, 5), st.integers(100, 160))
def test_a_stretch_pasted_within_or_between_people(seed, source, person, target):
    trials = pasted(lab_trials(6, 200, seed), source, 200 * person + target, 40)
    message = rf"4\d trials from subject 's0'.* and from subject 's{person}'"
    with tempfile.TemporaryDirectory() as folder, pytest.raises(InputError, match=message):
        read_lab(Path(folder), trials)


def test_a_stretch_pasted_at_the_same_trial_numbers(tmp_path):
    with pytest.raises(InputError, match=r"'s0' \(.*row 2\) and from subject 's3'"):
        read_lab(tmp_path, pasted(lab_trials(6, 200), 0, 600, 40))


def test_response_times_show_a_short_one(tmp_path):
    trials = lab_trials(6, 200)
    trials["rt"] = np.random.default_rng(0).integers(300, 1500, len(trials))
    trials = pasted(trials, 20, 30, 10, [*EVENTS, "rt"])
    assert len(read_lab(tmp_path, trials).trials) == 1200
    with pytest.raises(InputError, match="10 trials from subject 's0'"):
        read_lab(tmp_path, columns=COLUMNS | {"rt1": "rt"}, rt_unit="ms")


def test_creatures_of_habit_who_are_shown_the_same_outcomes_pass(tmp_path):
    random, trials = np.random.default_rng(3), lab_trials(200, 200)
    common, paid = trials.t % 10 < 7, random.integers(0, 2, (201, 2, 2))
    for choice in ("c1", "c2"):
        trials[choice] = 1 + (random.random(len(trials)) < 0.03).cumsum() % 2
    trials["s"] = trials.c1.where(common, 3 - trials.c1)
    trials["r"] = paid[trials.t, trials.s - 1, trials.c2 - 1]
    assert len(read_lab(tmp_path, trials).trials) == len(trials)
