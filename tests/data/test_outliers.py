"""A covariate's wild value stops the run, and both remedies that the message gives work."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.lab import lab_trials, read_lab
from twostep.data.outliers import wild_values
from twostep.errors import InputError

TRIALS = lab_trials(12)
AGES = [21, 34, 40, 23, 52, 38, 29, 61, 19, 27, 33, 48]
PEOPLE = pd.DataFrame({"id": TRIALS.id.unique(), "age": AGES, "iq": np.arange(94, 106)})


def read(folder, people, **settings):
    people.to_csv(folder / "people.csv", sep=";", decimal=",", index=False)
    covariates = {"path": "people.csv", "subject": "id", "columns": ["age", "iq"], **settings}
    return read_lab(folder, TRIALS, covariates=covariates)


@pytest.mark.parametrize("value", [999, 340, -99, 888.5])
def test_both_remedies_work(tmp_path, value):
    people = PEOPLE.assign(age=PEOPLE.age.astype(float).mask(PEOPLE.id == "s2", value))
    with pytest.raises(InputError, match=f"subject 's2' has age {value},") as refusal:
        read(tmp_path, people, missing=[-1])
    lines = re.findall(r"`(\w+: [^`]+)`", str(refusal.value))
    missing, exclude, confirmed = map(yaml.safe_load, lines)

    marked = read(tmp_path, people, **missing, **exclude)
    assert marked.exclusions[["subject", "reason"]].to_numpy().tolist() == [
        ["s2", "no value for covariate 'age'"]
    ]
    assert marked.record["covariates"][0]["mean"] == pytest.approx(np.delete(AGES, 2).mean())
    assert "s2" not in set(marked.trials["subject"])
    kept = read(tmp_path, people, **confirmed)
    assert (
        kept.record["subjects"] == 12 and "confirmed that subject 's2'" in kept.record["notes"][0]
    )


def test_a_mark_for_one_column_leaves_the_others_alone(tmp_path):
    people = PEOPLE.replace({"age": {21: 99}})[:-1]
    dataset = read(tmp_path, people, missing={"age": [99]}, if_missing="exclude")
    assert dict(dataset.exclusions[["subject", "reason"]].to_numpy()) == {
        "s0": "no value for covariate 'age'",
        "s11": "not in the covariate table",
    }
    with pytest.raises(InputError, match="missing: 'agee' is not among"):
        read(tmp_path, PEOPLE, missing={"agee": [21]})


def test_a_misspelt_id_is_not_taken_for_a_missing_person(tmp_path):
    with pytest.raises(InputError, match=r"'s2' \(the table has 's02'"):
        read(tmp_path, PEOPLE.replace({"s2": "s02"}), if_missing="exclude")


@given(st.integers(0, 999), st.integers(30, 400), st.integers(1, 2), st.sampled_from([-9, 9, 60]))
def test_wild_values_do_not_hide_one_another(seed, people, count, z):
    values = np.random.default_rng(seed).normal(100, 15, people)
    values[:count] = 100 + 15 * z + np.arange(count)
    assert wild_values(values) == set(values[:count])


def test_a_code_that_many_share_and_a_slip_between_two_groups():
    assert wild_values(np.array([*range(80, 120), *[888.0] * 15])) == {888}
    assert wild_values(np.array([*[0.0, 1.0] * 20, 2])) == {2}
    assert wild_values(np.repeat([0.0, 5, 10, 50], 10)) == set()


@pytest.mark.parametrize("people", [6, 12, 25, 100, 1000])
def test_normal_samples_seldom_raise_an_alarm(people):
    samples = np.random.default_rng(0).normal(size=(300, people))
    assert sum(bool(wild_values(sample)) for sample in samples) <= 3


@pytest.mark.parametrize("people", [30, 100, 300])
def test_a_skewed_score_seldom_raises_an_alarm_but_a_slip_in_it_does(people):
    samples = np.random.default_rng(0).exponential(size=(300, people))
    assert sum(bool(wild_values(sample)) for sample in samples) <= 18
    assert all(40 in wild_values(np.append(sample, 40)) for sample in samples)


def test_small_codes_for_a_missing_value():
    assert wild_values(np.array([*range(40), -9.0])) == {-9}
    assert wild_values(np.array([*range(18, 70), -1.0])) == {-1}
    assert wild_values(np.repeat([1.0, 2, 9], 10)) == {9}
    assert wild_values(np.repeat([1.0, 2, 3, 4, 5, 88], 10)) == {88}
    assert wild_values(np.repeat([-1.0, 0, 1], 10)) == set()


def test_two_numbers_are_a_pair_of_groups(tmp_path):
    dataset = read(tmp_path, PEOPLE.assign(iq=[10, 2, 2] * 4))
    column = dataset.covariates.set_index("subject").loc[PEOPLE.id, "iq[10]"]
    np.testing.assert_allclose(column, [2 / 3, -1 / 3, -1 / 3] * 4)
    assert dataset.record["covariates"][1]["levels"] == ["2", "10"]
    with pytest.raises(InputError, match="subject 's0': '999'"):
        read(tmp_path, PEOPLE.assign(iq=[999] + [1] * 11))
