"""The public data sets, each through its study file, against independent counts."""

import shutil

import pandas as pd
import pytest
import yaml

from tests.lab import read_entry
from tests.support import ROOT, STUDIES
from twostep.data.locate import sha256
from twostep.study.load import load_study
from twostep.tasks.daw.data.settings import entry_problems


def entry_of(file):
    (entry,) = yaml.safe_load((ROOT / file).read_text())["datasets"].values()
    return entry


@pytest.mark.parametrize(
    "file", ["config.yaml", "studies/paper.yaml", *dict.fromkeys(STUDIES.values())]
)
def test_the_study_files_are_valid(file):
    study = load_study(yaml.safe_load((ROOT / file).read_text()))
    assert not [p for name in study.sources for p in entry_problems(name, study.reading(name))]


@pytest.mark.parametrize("name", STUDIES)
def test_counts_and_stay_probabilities(name, public_data, reference):
    entry = entry_of(STUDIES[name])
    if name == "gillan_100":
        entry["subjects"] = str(reference / "gillan-sample-100.txt")
    trials = read_entry(ROOT, entry).trials
    expected = pd.read_csv(reference / "stay-probabilities.csv", index_col=0).loc[name]
    assert (trials["subject"].nunique(), len(trials)) == (
        expected.subjects,
        expected.complete_trials,
    )

    following, outcome = trials.groupby("subject").shift(-1), trials["reward"]
    threshold = pd.Series(0.5, trials.index)
    if name == "morris2019":
        threshold = outcome.groupby(trials["subject"]).transform(
            lambda rewards: rewards.shift().rolling(20, min_periods=1).mean()
        )
    pairs = trials.assign(stay=trials.choice1 == following.choice1, won=outcome > threshold + 1e-9)
    pairs = pairs[(following.trial == trials.trial + 1) & threshold.notna()]
    cells = pairs.groupby(["won", "common", "subject"]).stay.mean().groupby(level=[0, 1]).mean()
    assert len(pairs) == expected.pairs
    names = ["unrewarded_rare", "unrewarded_common", "rewarded_rare", "rewarded_common"]
    assert cells.tolist() == pytest.approx(expected[names].tolist(), abs=1e-6)
    for file, checksum in entry.get("download", {}).get("files", {}).items():
        assert sha256(public_data / entry["download"]["folder"] / file) == checksum


def test_feher_da_silva_against_the_files_own_columns(public_data):
    trials = read_entry(ROOT, entry_of("tests/studies/fehersilva2020.yaml")).trials
    files = sorted((public_data / "fehersilva2020").glob("*.csv"))
    raw = pd.concat(map(pd.read_csv, files)).query("slow == 0")
    assert trials.groupby("subject").size().to_dict() == {file.name[:5]: 201 for file in files}
    assert trials["common"].tolist() == raw["common"].tolist()
    assert trials["left"].tolist() == raw["isymbol_lft"].tolist()
    assert trials["rt1"].to_numpy() == pytest.approx(raw["rt1"].to_numpy() * 1000, abs=1e-3)


def test_gillans_zip_reads_as_its_folder(public_data, tmp_path):
    archive = shutil.make_archive(
        tmp_path / "all", "zip", public_data / "gillan2016", "Experiment 1"
    )
    entry = {"format": "gillan2016", "subsample": {"n": 100, "match_on": "oci_total"}}
    folder, zipped = read_entry(ROOT, entry), read_entry(ROOT, entry | {"path": archive})
    pd.testing.assert_frame_equal(folder.trials, zipped.trials)
    assert set(folder.trials["left"]) == {1}
    assert zipped.balance[["subsample_n", "full_n"]].to_numpy().tolist() == [[100, 548]]
