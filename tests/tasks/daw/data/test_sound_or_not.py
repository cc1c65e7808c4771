"""Unusual data that are sound are read, and faults that resemble them are refused."""

import numpy as np
import pytest

from tests.lab import COLUMNS, lab_trials, read_lab
from twostep.errors import InputError

TRIALS = lab_trials(20, 200)
RANDOM = np.random.default_rng(5)
ONE, BLOCK, SOME = TRIALS.id == "s3", (TRIALS.t - 1) // 50 % 2, RANDOM.random(4000) < 0.15
POOLED = {"columns": COLUMNS | {"session": "v"}, "sessions": "pooled"}
PHASES = TRIALS.assign(phase=np.select([TRIALS.t < 5, TRIALS.t < 15], ["demo", "practice"], "main"))


def shared(trials, common):
    """Everyone meets one sequence with this many common transitions, and the same rewards."""
    random = np.random.default_rng(1)
    state = trials.c1.where(random.permutation(200)[trials.t - 1] < common, 3 - trials.c1)
    paid = random.integers(0, 2, (201, 3, 3))
    return trials.assign(s=state, r=paid[trials.t, state, trials.c2])


@pytest.mark.parametrize("common", [127, 152])
def test_a_shared_sequence_of_transitions_counts_as_one_draw(tmp_path, common):
    assert read_lab(tmp_path, shared(TRIALS, common)).trials["common"].sum() == 20 * common


@pytest.mark.parametrize("common", [100, 160])
def test_it_can_still_contradict_the_probability(tmp_path, common):
    with pytest.raises(InputError, match="but `transition_probability` is"):
        read_lab(tmp_path, shared(TRIALS, common))


def test_two_people_who_never_switch_are_not_copies(tmp_path):
    trials = TRIALS.copy()
    trials.loc[trials.id.isin(["s1", "s2"]), ["c1", "c2"]] = 1
    assert read_lab(tmp_path, shared(trials, 140)).record["subjects"] == 20


@pytest.mark.parametrize(
    ("trials", "settings"),
    [
        (TRIALS.assign(r=TRIALS.r.mask(ONE, 0)), {}),
        (TRIALS.assign(r=TRIALS.r.mask(ONE, 2 * TRIALS.r - 1)), {"missed_when": {"r": [-1]}}),
        (
            TRIALS.assign(r=RANDOM.integers(0, 101, 4000) / np.where(ONE, 100, 1)),
            {"reward_range": [0, 100]},
        ),
    ],
)
def test_a_person_whose_rewards_are_coded_otherwise(tmp_path, trials, settings):
    with pytest.raises(InputError, match=r"hardly vary.*\n +subject 's3'"):
        read_lab(tmp_path, trials, **settings)
    assert read_lab(tmp_path, **settings, exclude={"subjects": ["s3"]}).record["subjects"] == 19


@pytest.mark.parametrize("mark", [99, -99])
def test_a_frequent_mark_of_a_miss_is_no_third_reward(tmp_path, mark):
    trials = TRIALS.assign(r=TRIALS.r.mask(SOME, mark))
    with pytest.raises(InputError, match="unlike the others, which are 0 and 1"):
        read_lab(tmp_path, trials, reward_range=[min(0, mark), max(1, mark)])


def test_conditions_in_alternating_blocks_that_each_count_their_own_trials(tmp_path):
    trials = TRIALS.assign(v=BLOCK, t=TRIALS.groupby(["id", BLOCK]).cumcount())
    with pytest.raises(InputError, match="interleave"):
        read_lab(tmp_path, trials, **POOLED)


def test_transitions_may_be_swapped_between_sessions_but_not_within_one(tmp_path):
    late = TRIALS.t > 100
    trials = TRIALS.assign(v=late, s=TRIALS.s.mask(late, 3 - TRIALS.s))
    with pytest.raises(InputError, match=r"changes within a session.*\n.*row 102"):
        read_lab(tmp_path, trials, swapped_when={"v": [1]})
    read = read_lab(tmp_path, swapped_when={"v": [1]}, **POOLED).trials
    assert read["common"].sum() == (TRIALS.c1 == TRIALS.s).sum()


def test_sides_that_are_swapped_into_options_leave_no_option_on_the_left(tmp_path):
    shown = RANDOM.integers(1, 3, 4000)
    trials = TRIALS.assign(shown=shown, c1=np.where(TRIALS.c1 == shown, 1, 2))
    read = read_lab(tmp_path, trials, swapped_when={"shown": [2]}).trials
    assert (read["choice1"] == 1).sum() == (TRIALS.c1 == 1).sum()
    with pytest.raises(InputError, match="changes within a session"):
        read_lab(tmp_path, swapped_when={"shown": [2]}, columns=COLUMNS | {"left": "shown"})


def test_a_missing_id_is_not_a_person(tmp_path):
    with pytest.raises(InputError, match=r"mark of a missing value.\n +subject 'NA'"):
        read_lab(tmp_path, TRIALS.assign(id=TRIALS.id.mask(ONE & (TRIALS.t > 100), "NA")))


def test_one_misspelt_value_of_a_rule_is_refused_though_another_matches(tmp_path):
    with pytest.raises(InputError, match="never holds 'practise'"):
        read_lab(tmp_path, PHASES, drop_rows={"phase": ["demo", "practise"]})
    dataset = read_lab(tmp_path, drop_rows={"phase": ["demo", "practice", "break"]})
    assert len(dataset.trials) == 20 * 186


def test_a_stretch_of_the_schedule_is_not_made_up(tmp_path):
    schedule = {f"schedule{k}": f"schedule{k}" for k in range(1, 5)}
    trials = TRIALS.assign(**dict.fromkeys(schedule, 0.5))
    trials.loc[ONE & TRIALS.t.between(50, 80), "schedule2"] = np.nan
    with pytest.raises(InputError, match=r"schedule2 on several trials in a row.\n +'s3'"):
        read_lab(tmp_path, trials, columns=COLUMNS | schedule)
