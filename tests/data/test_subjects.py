"""Exclusions, subsamples and covariates."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.lab import COLUMNS, lab_trials, read_lab
from twostep.data.subsample import draw_subsample
from twostep.errors import InputError

TRIALS = lab_trials()
PEOPLE = pd.DataFrame(
    {
        "id": [f"s{i}" for i in range(6)],
        "age": [20, 30, 40, 50, 60, 34],
        "group": ["patient", "control", "Patient", "control", "patient", "patient"],
    }
)


def read_people(folder, people, columns, keys=None, **settings):
    people.to_csv(folder / "people.csv", index=False)
    covariates = {"path": "people.csv", "subject": "id", "columns": columns, **settings}
    return read_lab(folder, TRIALS, covariates=covariates, **keys or {})


def test_exclusion_rules_are_logged_per_subject(tmp_path):
    trials = TRIALS.astype(object).assign(rt=500.0, key=TRIALS.c1)
    trials.loc[:14, "c2"] = None  # s0 misses 25%
    trials.loc[60:89, "rt"] = 100  # s1 is fast on 50%
    trials.loc[120:179, "key"] = 1  # s2 keeps to one key
    trials.loc[180:181, "rt"] = 149.9, 150
    trials = trials[:-45]  # s5 stops after 15
    keys = {"columns": COLUMNS | {"rt1": "rt", "key1": "key"}, "rt_unit": "ms"}
    lenient = read_lab(tmp_path, trials, **keys)
    assert lenient.quality["kept"].tolist() == [45, 60, 60, 60, 60, 15]
    assert lenient.quality["flags"].tolist()[1:4] == [
        "over 20% fast",
        "nearly always the same key",
        "",
    ]

    rules = {"max_share_missed": 0.2, "max_share_fast": 0.3, "max_share_same_key": 0.95}
    strict = read_lab(tmp_path, exclude=rules | {"fast_trials": True, "min_trials": 20}, **keys)
    assert strict.trials.groupby("subject").size().to_dict() == {"s3": 59, "s4": 60}
    assert strict.quality["excluded"].tolist() == [True, True, True, False, False, True]
    assert dict(strict.exclusions[["subject", "reason"]].to_numpy()) == {
        "s0": "25.0% of trials missed (max_share_missed: 0.2)",
        "s1": "50.0% of complete trials too fast (max_share_fast: 0.3)",
        "s2": "100.0% of first choices with the same key (max_share_same_key: 0.95)",
        "s3": "response under 150 ms",
        "s5": "15 usable trials (min_trials: 20)",
    }


def test_a_lone_subject_who_always_stays_is_flagged_and_kept(tmp_path):
    trials = TRIALS[:60].assign(c1=1, s=np.where(TRIALS.t[:60] % 10 < 7, 1, 2))
    dataset = read_lab(tmp_path, trials)
    assert len(dataset.trials) == 60
    assert dataset.quality["flags"].tolist() == ["always the same first choice"]


def test_skipped_trial_numbers_count_as_missed_only_on_request(tmp_path):
    trials = TRIALS.drop(index=[3, 4, 9])
    assert read_lab(tmp_path, trials).quality["share_missed"][0] == 0
    assert read_lab(tmp_path, gaps_are_missed=True).quality["share_missed"][0] == 3 / 60


def test_covariates_are_centred_over_the_kept_subjects(tmp_path):
    (tmp_path / "ids.txt").write_text("s4\r\ns0\ns1\n\ns2\ns3\n")
    dataset = read_people(tmp_path, PEOPLE[::-1], ["age", "group"], {"subjects": "ids.txt"})
    assert dataset.covariates["subject"].tolist() == ["s0", "s1", "s2", "s3", "s4"]
    np.testing.assert_allclose(dataset.covariates["age"], np.arange(-2, 3) / np.sqrt(2.5))
    np.testing.assert_allclose(dataset.covariates["group[patient]"], [0.4, -0.6, 0.4, -0.6, 0.4])
    age, group = dataset.record["covariates"]
    assert (age["mean"], age["sd"]) == pytest.approx((40, np.sqrt(250)))
    assert (group["levels"], group["counts"]) == (["control", "patient"], [2, 3])


@pytest.mark.parametrize(
    ("cells", "levels", "columns"),
    [
        ([1, 2, 3], [3, 1, 2], ["g[1]", "g[2]"]),
        (["none", "low", "high"], ["none", "low", "high"], ["g[low]", "g[high]"]),
        (["yes", "no", "no"], [False, True], ["g[yes]"]),
    ],
)
def test_levels_name_the_groups_and_the_reference(tmp_path, cells, levels, columns):
    dataset = read_people(tmp_path, PEOPLE.assign(g=cells * 2), ["g"], levels={"g": levels})
    assert list(dataset.covariates)[1:] == columns
    member = [f"g[{cell}]" == columns[0] for cell in cells * 2]
    np.testing.assert_allclose(dataset.covariates[columns[0]], np.array(member) - 1 / 3)


def test_covariates_may_stand_in_the_trial_table(tmp_path):
    covariates = {"path": "trials.csv", "subject": "id", "columns": ["age"]}
    dataset = read_lab(tmp_path, TRIALS.merge(PEOPLE), covariates=covariates)
    np.testing.assert_allclose(dataset.covariates["age"], stats.zscore(PEOPLE.age, ddof=1))


@pytest.mark.parametrize(
    ("people", "columns", "message"),
    [
        (PEOPLE[1:], ["age"], "missing from column 'id'.*'s0'"),
        (PEOPLE, ["iq"], "no column 'iq'.*'age', 'group'"),
        (PEOPLE.assign(age=30), ["age"], "same for all"),
        (PEOPLE.assign(days=PEOPLE.age * 365 + 2), ["age", "days"], "'days' is collinear"),
        (PEOPLE.assign(ill=[1, 0, 1, 0, 1, 1]), ["group", "ill"], "'ill' is collinear"),
        (PEOPLE.replace({30: None}), ["age"], "missing values.*row 3"),
        (PEOPLE.replace({30: -99}), ["age"], "'s1' has age -99"),
        (PEOPLE.replace({30: "30 y"}), ["age"], "not numbers.*row 3"),
        (PEOPLE.replace({"Patient": "patiant"}), ["group"], "fewer than two.*'patiant'"),
        (pd.concat([PEOPLE, PEOPLE[:1].assign(age=21)]), ["age"], "repeats ids.*row 8"),
        (PEOPLE.assign(reward=PEOPLE.age), ["reward"], "cannot be called"),
    ],
)
def test_covariates_that_are_refused(tmp_path, people, columns, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_people(tmp_path, people, columns)


def test_a_subsample_is_drawn_again_until_it_matches():
    score = pd.Series(np.random.default_rng(0).exponential(size=60), [f"p{i}" for i in range(60)])
    notes = []
    for seed in range(40):
        ids, balance, note = draw_subsample(score.to_frame("score"), 8, ["score"], seed)
        part = score[ids]
        t = (part.mean() - score.mean()) / np.sqrt(part.var() / 8 + score.var() / 60)
        assert balance["t"][0] == pytest.approx(t)
        assert balance["p"][0] > 0.05
        assert len(set(ids)) == 8
        notes.append(note)
    assert any("at draw 1)" not in note for note in notes)


def test_a_subsample_does_not_depend_on_the_order_of_rows(tmp_path):
    keys = {"subsample": {"n": 4, "match_on": "age"}}
    first, second = (read_people(tmp_path, people, [], keys) for people in (PEOPLE, PEOPLE[::-1]))
    pd.testing.assert_frame_equal(first.trials, second.trials)
    assert first.record["subjects"] == first.trials["subject"].nunique() == 4
    assert first.exclusions["reason"].tolist() == ["not drawn for the subsample"] * 2


def test_transitions_too_mild_to_refuse_are_flagged(tmp_path):
    trials = lab_trials(50, 200)
    trials.loc[:199, "s"] = np.where(trials.t <= 111, trials.c1, 3 - trials.c1)[:200]
    flags = read_lab(tmp_path, trials).quality["flags"]
    assert flags.tolist() == ["transitions look like chance"] + [""] * 49


def test_numbers_that_may_name_groups_get_a_note(tmp_path):
    dataset = read_people(tmp_path, PEOPLE.assign(site=[1, 2, 3] * 2), ["age", "site"])
    (note,) = dataset.record["notes"]
    assert note.startswith("Covariate 'site' has only 3 values")


def test_someone_who_lacks_a_separate_session_is_left_out_of_all(tmp_path):
    trials = lab_trials(["a", "b", "c"]).assign(visit=lambda t: np.where(t.t > 30, "drug", "none"))
    trials = trials[(trials.id != "b") | (trials.visit == "none")]
    columns = COLUMNS | {"session": "visit"}
    pooled = read_lab(tmp_path, trials, columns=columns, sessions="pooled")
    assert set(pooled.trials["subject"]) == {"a", "b", "c"}
    labels = ["none", "drug"]
    apart = read_lab(tmp_path, trials, columns=columns, sessions="separate", session_labels=labels)
    assert set(apart.trials["subject"]) == {"a", "c"}
    assert list(apart.exclusions["subject"]) == ["b"]
    assert "session 'drug'" in apart.exclusions["reason"][0]
