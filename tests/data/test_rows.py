"""Rules on rows, ids and sessions, and the account of who and what is left out."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.lab import COLUMNS, MINIMAL, lab_trials, read_lab
from twostep.errors import InputError
from twostep.tasks.daw.data.settings import places_of, trial_files

TRIALS = lab_trials(["001", "008", "010", "011"], 80)
POOLED = {"columns": COLUMNS | {"session": "v"}, "sessions": "pooled"}
COIN = np.random.default_rng(0).choice(["low", "high"], len(TRIALS))


def refused(folder, trials, message, **keys):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_lab(folder, trials, **keys)


@pytest.mark.parametrize("key", ["drop_rows", "keep_rows", "missed_when", "swapped_when"])
def test_a_rule_that_matches_nothing_is_refused_with_the_values(tmp_path, key):
    trials = TRIALS.assign(phase=np.where(TRIALS.t < 5, "training", "main"))
    refused(tmp_path, trials, f"`{key}` matches no.*'main', 'training'", **{key: {"phase": "x"}})


@pytest.mark.parametrize("cells", [(True, False), ("TRUE", "FALSE"), (1, 0), (1.0, 0.0)])
@pytest.mark.parametrize("value", [1, True])
def test_one_and_true_are_the_same_mark(tmp_path, cells, value):
    trials = TRIALS.assign(practice=np.where(TRIALS.t <= 10, *cells))
    assert read_lab(tmp_path, trials, drop_rows={"practice": value}).trials["trial"].min() == 11


def test_an_idle_value_or_a_constant_column_gets_a_note(tmp_path):
    keys = {"drop_rows": {"id": ["010", "099"]}, "missed_when": {"late": 1}}
    dataset = read_lab(tmp_path, TRIALS.assign(late=0), **keys)
    assert set(dataset.trials["subject"]) == {"001", "008", "011"}
    assert "'099', which column 'id' never" in dataset.record["notes"][0]
    assert "'1', which column 'late' never" in dataset.record["notes"][1]


def test_a_filter_must_not_take_trials_from_within_a_session(tmp_path):
    refused(tmp_path, TRIALS.assign(v=COIN), "People learnt", keep_rows={"v": "high"})


@given(st.integers(1, 999), st.sampled_from(["0{}", "{}.0", "{},00"]), st.sampled_from(["", "p-"]))
def test_ids_that_differ_only_by_zeros_are_refused(number, respelt, prefix):
    ids = [f"{prefix}{number}", prefix + respelt.format(number), f"{prefix}{number}0"]
    with tempfile.TemporaryDirectory() as folder:
        refused(Path(folder), lab_trials(ids), "leading zeros", exclude={"subjects": ids[:1]})
        assert read_lab(Path(folder), lab_trials(ids[1:])).record["subjects"] == 2


def test_so_are_labels_of_sessions(tmp_path):
    refused(tmp_path, TRIALS.assign(v=np.where(TRIALS.t > 40, "1", "01")), "'01', '1'", **POOLED)


@pytest.mark.parametrize("labels", [COIN, TRIALS.t % 2, TRIALS.t // 20 % 2, TRIALS.t % 7])
def test_sessions_that_interleave_are_refused(tmp_path, labels):
    refused(tmp_path, TRIALS.assign(v=labels), "interleave.*subject '001'", **POOLED)


def test_so_are_they_when_each_counts_its_own_trials(tmp_path):
    trials = TRIALS.assign(v=COIN)
    refused(tmp_path, trials.assign(t=trials.groupby(["id", "v"]).cumcount()), "interl", **POOLED)


@pytest.mark.parametrize("restart", [True, False])
def test_real_sessions_pass_in_any_order_of_rows(tmp_path, restart):
    trials = TRIALS.assign(v=(TRIALS.t - 1) // 40, t=(TRIALS.t - 1) % (40 if restart else 80))
    trials = trials.sample(frac=0.9, random_state=1)
    for order in ([], ["id", "t"], ["id", "v", "t"], ["t", "v"]):
        assert len(read_lab(tmp_path, trials.sort_values(order), **POOLED).trials) == len(trials)


def write_each(folder, trials=TRIALS):
    folder.mkdir(parents=True)
    for name, rows in trials.groupby("id"):
        rows.to_csv(folder / f"{name}.csv", index=False)


def test_a_person_and_a_file_that_the_filter_empties_are_named(tmp_path):
    write_each(tmp_path / "raw", TRIALS.assign(phase=np.where(TRIALS.id == "008", "pilot", "main")))
    log = read_lab(tmp_path, path="raw", keep_rows={"phase": "main"}).exclusions
    assert log[["subject", "file"]].fillna("").to_numpy().tolist() == [["008", ""], ["", "008.csv"]]
    assert log["reason"].str.contains("keep_rows").all()


def test_files_that_are_passed_over_are_refused_or_named(tmp_path):
    raw = tmp_path / "raw"
    write_each(raw)
    (raw / "late").mkdir()
    (raw / "010.csv").rename(raw / "late/010.csv")
    (raw / "011.csv").rename(raw / "011.dat")
    (raw / "scan.png").write_bytes(b"\x89PNG")
    refused(tmp_path, None, r"hold trials.*011\.dat.*path: raw/\*\.csv", path="raw")
    files = read_lab(tmp_path, path="raw/*.csv").exclusions["file"]
    assert files.tolist() == ["011.dat", "scan.png"]
    (raw / "011.dat").rename(raw / "011.csv")
    assert read_lab(tmp_path, path="raw").exclusions["file"].tolist() == [
        "late/010.csv",
        "scan.png",
    ]


def input_digest(entry, folder):
    return places_of(entry, folder).digest(entry, trial_files)


def test_folders_count_as_input_but_the_place_of_the_study_does_not(tmp_path):
    study = tmp_path / "study"
    entry = MINIMAL | {"path": "raw/*/*.csv", "file_name": "{session}/{subject}.csv"}
    write_each(study / "raw/drug")
    seen = [input_digest(entry, study)]
    for change in (
        lambda: (study / "raw/drug").rename(study / "raw/placebo"),
        lambda: write_each(study / "raw/drug", TRIALS.assign(r=1 - TRIALS.r)),
        lambda: [
            (study / "raw" / old).rename(study / "raw" / new)
            for old, new in (("drug", "x"), ("placebo", "drug"), ("x", "placebo"))
        ],
        lambda: (study / "raw/drug/012.dat").touch(),
    ):
        change()
        assert input_digest(entry, study) not in seen
        seen.append(input_digest(entry, study))
    assert input_digest(entry, shutil.move(study, tmp_path / "elsewhere")) == seen[-1]


def test_results_beside_the_data_are_not_input(tmp_path, monkeypatch):
    write_each(tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    entry = MINIMAL | {"path": "."}
    before = input_digest(entry, tmp_path / "study")
    write_each(tmp_path / "study/results")
    (tmp_path / "study/other.yaml").touch()
    assert before and input_digest(entry, tmp_path / "study") == before
