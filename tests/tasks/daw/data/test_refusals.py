"""Faulty data is refused with its place and a remedy; sound data never is."""

import numpy as np
import pandas as pd
import pytest

from tests.lab import COLUMNS, MINIMAL, lab_trials, read_lab
from twostep.errors import InputError
from twostep.tasks.daw.data.settings import entry_problems

TRIALS = lab_trials(6, 200)
ONE = TRIALS.id == "s2"
SIDES = np.random.default_rng(5).integers(1, 3, len(TRIALS))
VISITS = TRIALS.assign(visit=np.where(TRIALS.t > 100, "placebo", "drug"))
SESSIONS = {"columns": COLUMNS | {"session": "visit"}}
TIMED = {"columns": COLUMNS | {"rt1": "rt"}}
LABELS = r'`session_labels: \["drug", "placebo"\]`'


def with_cell(row, column, value, trials=TRIALS):
    trials = trials.astype(object)
    trials.loc[row, column] = value
    return trials


CASES = {
    "missing column": (TRIALS.rename(columns={"r": "pay"}), {}, "no column 'r'.*'c2', 'pay'"),
    "column twice": (pd.concat([TRIALS, TRIALS.r], axis=1), {}, "more than one column 'r'"),
    "0/1 undeclared": (TRIALS.assign(c1=TRIALS.c1 - 1), {}, "column 'c1': '0'.*codes: {choice1"),
    "0/1 taken for misses": (TRIALS.assign(c2=TRIALS.c2 - 1), {"missed": 0}, "same option"),
    "marker is a code": (TRIALS, {"missed": [2]}, "both a code of choice1"),
    "third state": (with_cell(7, "s", 3), {}, "trials.csv, row 9, column 's': '3'"),
    "reward too high": (with_cell(0, "r", 2), {}, "outside.*row 2, column 'r': '2'"),
    "reward blank": (with_cell(0, "r", None), {}, "not numbers.*row 2.*missed_when"),
    "range too wide": (TRIALS, {"reward_range": [0, 100]}, "runs from 0 to 1"),
    "id blank": (with_cell(3, "id", None), {}, "empty cells.*row 5"),
    "id mistyped": (with_cell(3, "id", "sO"), {}, "subject 'sO'.*row 5"),
    "id in another case": (with_cell(slice(3, 9), "id", "S0"), {}, "'S0', 's0'"),
    "trial not whole": (with_cell(3, "t", 4.5), {}, "whole numbers.*row 5"),
    "trial twice": (with_cell(3, "t", 3), {}, "trial 3 of subject 's0'.*row 5.*row 4"),
    "no pairs": (TRIALS.assign(t=2 * TRIALS.t), {}, "consecutive"),
    "copy": (pd.concat([TRIALS, TRIALS[ONE].assign(id="x")]), {}, "identical.*'s2'.*'x'"),
    "other probability": (lab_trials(6, 200, common=0.8), {}, "Correct `transition_probability`"),
    "all swapped": (TRIALS.assign(s=3 - TRIALS.s), {}, "list first the state"),
    "one swapped": (TRIALS.assign(s=TRIALS.s.mask(ONE, 3 - TRIALS.s)), {}, "'s2'.*swapped_when"),
    "all sides": (TRIALS.assign(c1=SIDES), {}, "side of the screen"),
    "one side": (TRIALS.assign(c1=TRIALS.c1.mask(ONE, SIDES)), {}, "'s2'.*screen side"),
    "deterministic": (TRIALS.assign(s=TRIALS.c1), {}, "another structure"),
    "uneven": (
        TRIALS.assign(
            s=np.where(
                np.where(TRIALS.c1 == 1, TRIALS.t % 10, TRIALS.t % 2), TRIALS.c1, 3 - TRIALS.c1
            )
        ),
        {},
        "one probability for both",
    ),
    "no second choice": (TRIALS.assign(c2=TRIALS.s), {}, "only repeats the state"),
    "common contradicts state": (
        TRIALS.assign(k=1),
        {"columns": COLUMNS | {"common": "k"}, "codes": {"common": [1, 0]}},
        "'k' contradicts the state",
    ),
    "seconds as ms": (TRIALS.assign(rt=0.6), TIMED | {"rt_unit": "ms"}, "Correct `rt_unit`"),
    "times all empty": (TRIALS.assign(rt=None), TIMED | {"rt_unit": "ms"}, "holds no times"),
    "ms as seconds": (TRIALS.assign(rt=600), TIMED | {"rt_unit": "s"}, "takes 600 s"),
    "sessions undeclared": (VISITS, SESSIONS, f"sessions: pooled.*{LABELS}"),
    "labels missing": (VISITS, SESSIONS | {"sessions": "separate"}, LABELS),
    "labels wrong": (VISITS, SESSIONS | {"sessions": "separate", "session_labels": [1, 2]}, LABELS),
    "filter leaves nothing": (TRIALS.assign(v="a"), {"keep_rows": {"v": "x"}}, "No trial is left"),
    "header only": (TRIALS[:0], {}, "hold no trials"),
    "unknown subject": (TRIALS, {"subjects": ["s1", "s9"]}, "no trials.*'s9'"),
    "id as a number": (TRIALS, {"subjects": [7]}, "in quotes"),
    "no times": (TRIALS, {"exclude": {"fast_trials": True}}, "Add `rt1`"),
    "threshold unused": (TRIALS, {"exclude": {"fast_ms": 200}}, "with `fast_trials`"),
    "nobody left": (TRIALS, {"exclude": {"min_trials": 201}}, "Every subject is excluded"),
    "all missed": (TRIALS.assign(c1=None), {}, "no usable trial"),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal(tmp_path, case):
    trials, keys, message = CASES[case]
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_lab(tmp_path, trials, **keys)


@pytest.mark.parametrize(("line", "message"), [("s0,4,1", "3 cells"), ('s0,"4,1', "quotation")])
def test_a_broken_row(tmp_path, line, message):
    lines = TRIALS.to_csv(index=False).splitlines()
    (tmp_path / "trials.csv").write_text("\n".join([*lines[:4], line, *lines[5:]]))
    with pytest.raises(InputError, match=f"row 5.*{message}"):
        read_lab(tmp_path)


def test_all_problems_come_at_once(tmp_path):
    trials = with_cell(
        9, "t", 9, with_cell(5, "r", 7, with_cell(2, "c1", "x", CASES["one swapped"][0]))
    )
    (tmp_path / "people.csv").write_text("id,age\ns0,20\ns1,old\n")
    with pytest.raises(InputError) as refusal:
        read_lab(
            tmp_path, trials, covariates={"path": "people.csv", "subject": "id", "columns": ["age"]}
        )
    for part in ("'c1': 'x'", "'r': '7'", "occur twice", "subject 's2'", "missing from", "'old'"):
        assert part in str(refusal.value)


def test_a_faulty_subject_can_be_left_out(tmp_path):
    dataset = read_lab(tmp_path, CASES["one swapped"][0], exclude={"subjects": ["s2"]})
    assert dataset.exclusions[["subject", "reason"]].to_numpy().tolist() == [
        ["s2", "listed in exclude.subjects"]
    ]


def test_5000_sound_subjects_raise_no_alarm_and_one_swapped_does(tmp_path):
    trials = lab_trials(5000, 200)
    trials["s"] = trials.s.mask(trials.id == "s4321", 3 - trials.s)
    with pytest.raises(InputError) as refusal:
        read_lab(tmp_path, trials)
    assert str(refusal.value).count("subject '") == 1
    assert "subject 's4321'" in str(refusal.value)
    assert "\n2. " not in str(refusal.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reward_range": None}, "reward_range: `format: table` needs it"),
        ({"transition_probability": None}, "transition_probability: `format: table` needs it"),
        ({"reward_range": [1, 0]}, "lowest value, then the highest"),
        (TIMED, "rt_unit: add"),
        ({"columns": COLUMNS | {"schedule1": "p"}}, "all of schedule1 to schedule4"),
        ({"columns": COLUMNS | {"choice2": "c1"}}, "more than one role"),
        (
            {"columns": {k: v for k, v in COLUMNS.items() if k != "state"} | {"common": "k"}},
            "choices_are_options",
        ),
        ({"format": "gillan2016"}, "columns: `format: gillan2016` does not take"),
        ({"twin": "data1"}, "twin: `format: table` does not take"),
        ({"session_labels": ["a"]}, "add `sessions: separate`"),
        ({"subsample": {"n": 3, "match_on": "age"}}, "covariates: give the table"),
    ],
)
def test_an_entry_that_cannot_work(changes, message):
    assert entry_problems("cohort", MINIMAL) == []
    entry = {key: value for key, value in (MINIMAL | changes).items() if value is not None}
    assert message in " ".join(entry_problems("cohort", entry))
