"""A stray reward is refused. A glitch in a column that the analysis can do without is not."""

import numpy as np
import pandas as pd
import pytest

from tests.lab import COLUMNS, lab_trials, read_entry, read_lab
from twostep.errors import InputError
from twostep.tasks.daw.models.walks import magnitudes

TRIALS = lab_trials(6, 200)
RANDOM = np.random.default_rng(2)
POINTS, SCORES = RANDOM.integers(0, 10, 1200), RANDOM.normal(50, 15, 1200).round().clip(0, 100)
EXTRAS = TRIALS.assign(
    rt=RANDOM.integers(300, 900, 1200),
    key=TRIALS.c1,
    kind=(TRIALS.c1 == TRIALS.s).astype(int),
    **{f"p{k}": 0.4 + TRIALS.t / 1000 for k in range(1, 5)},
)
WITH_EXTRAS = {
    "columns": COLUMNS
    | {"rt2": "rt", "key1": "key", "common": "kind"}
    | {f"schedule{k}": f"p{k}" for k in range(1, 5)},
    "codes": {"common": [1, 0]},
    "rt_unit": "ms",
}


@pytest.mark.parametrize(
    ("rewards", "stray", "count"),
    [
        *((TRIALS.r, stray, count) for stray in (-1, 0.5, 2, 11) for count in (1, 60)),
        *((POINTS, stray, count) for stray in (-1, -9, 99, 3.5) for count in (1, 8)),
        (SCORES, 999, 30),
        (SCORES, -99, 2),
    ],
)
def test_a_stray_reward_is_refused_however_wide_the_range(tmp_path, rewards, stray, count):
    trials = TRIALS.assign(r=np.where(TRIALS.index % (1200 // count) == 5, stray, rewards))
    wide, true = ([float(r.min()), float(r.max())] for r in (trials.r, rewards))
    with pytest.raises(InputError, match=f"(?s)unlike the others.*row 7, column 'r': '{stray}'"):
        read_lab(tmp_path, trials, reward_range=wide)
    mended = read_lab(tmp_path, reward_range=true, missed_when={"r": [stray]})
    scaled = (rewards[trials.r != stray] - true[0]) / np.ptp(true)
    np.testing.assert_allclose(mended.trials["reward"], scaled)
    assert len(read_lab(tmp_path, reward_range=wide, confirmed_rewards=[stray]).trials) == 1200


def test_a_range_that_stays_wide_after_the_stray_has_gone_is_refused(tmp_path):
    with pytest.raises(InputError, match="runs from 0 to 9"):
        read_lab(tmp_path, TRIALS.assign(r=POINTS), reward_range=[0, 99])


def test_two_codings_of_a_loss_are_not_magnitudes(tmp_path):
    trials = TRIALS.assign(r=TRIALS.r.mask(TRIALS.id > "s2", 2 * TRIALS.r - 1))
    with pytest.raises(InputError, match="unlike the others"):
        read_lab(tmp_path, trials, reward_range=[-1, 1])


@pytest.mark.parametrize(
    "rewards", [POINTS, SCORES, POINTS % 3 - 1, TRIALS.r * np.where(POINTS < 5, 1, 5), SCORES / 7]
)
def test_sound_magnitudes_pass(tmp_path, rewards):
    limits = [float(rewards.min()), float(rewards.max())]
    dataset = read_lab(tmp_path, TRIALS.assign(r=rewards), reward_range=limits)
    assert dataset.record["reward_kind"] == "magnitude"


@pytest.mark.parametrize("trials", [40, 100, 200])
def test_one_persons_drifting_magnitudes_pass(tmp_path, trials):
    for seed in range(10):
        table, paid = lab_trials(1, trials, seed), magnitudes(trials, np.random.default_rng(seed))
        table["r"] = (100 * paid[table.index, 2 * table.s + table.c2 - 3]).round()
        assert len(read_lab(tmp_path, table, reward_range=[0, 100]).trials) == trials


@pytest.mark.parametrize("rare", [0, 5])
def test_no_probability_makes_up_for_the_lack_of_rare_transitions(tmp_path, rare):
    trials = TRIALS.assign(s=TRIALS.c1.mask(TRIALS.index < rare, 3 - TRIALS.c1))
    with pytest.raises(InputError, match="without rare transitions"):
        read_lab(tmp_path, trials, transition_probability=0.995)


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *(("rt", cell) for cell in (-202, "#VALUE!", "inf", 1.6e12)),
        *(("p2", cell) for cell in (None, -1, 45, "x")),
        ("key", None),
        ("kind", None),
        ("kind", "?"),
    ],
)
def test_a_glitch_is_unknown_counted_and_logged_and_many_are_refused(
    tmp_path, caplog, column, cell
):
    trials = EXTRAS.astype(object)
    trials.loc[7, column] = cell
    dataset = read_lab(tmp_path, trials, **WITH_EXTRAS)
    assert len(dataset.trials) == 1200
    assert f"'{column}' has an impossible value in 1 of 1,200" in dataset.record["notes"][0]
    assert f"trials.csv, row 9, column '{column}'" in caplog.text
    assert np.flatnonzero(dataset.trials["rt2"].isna()).tolist() == [7] * (column == "rt")
    assert dataset.trials["schedule2"][7] == pytest.approx(0.407 if column == "p2" else 0.408)
    trials.loc[::50, column] = cell
    with pytest.raises(InputError, match=f"'{column}' has too many impossible"):
        read_lab(tmp_path, trials, **WITH_EXTRAS)


def test_the_layout_of_gillans_second_experiment(tmp_path):
    (tmp_path / "twostep_data_study2").mkdir()
    (tmp_path / "weights.csv").touch()
    pd.DataFrame({"subj": ["s0", "s1", "s2"]}).to_csv(tmp_path / "self_report_study2.csv")
    trials = EXTRAS.assign(rt=EXTRAS.rt.mask(EXTRAS.index == 3, -202), s=EXTRAS.s + 1)
    trials["key"] = np.where(trials.c1 == 1 + trials.t % 2, "left", "right")
    fields = ["t", "p1", "p2", "p3", "p4", "key", "c1", "rt", "kind", "c2", "c2", "s", "rt", "r"]
    for name, rows in trials[:800].assign(kind=trials.kind == 1).groupby("id"):
        text = rows[fields].assign(constant=1).to_csv(header=False, index=False)
        (tmp_path / f"twostep_data_study2/{name}.csv").write_text(f"AgeDropdown,30\n\n{text}")
    dataset = read_entry(tmp_path, {"format": "gillan2016", "path": str(tmp_path)})
    assert (len(dataset.trials), dataset.trials["rt1"].isna().sum()) == (600, 1)
    assert dataset.trials["left"].tolist() == [2, 1] * 300
    assert dataset.exclusions[["subject", "file"]].fillna("").to_numpy().tolist() == [
        ["s3", "twostep_data_study2/s3.csv"],
        ["", "weights.csv"],
    ]
