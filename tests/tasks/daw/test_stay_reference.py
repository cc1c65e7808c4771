"""Public data, through the readers, against values computed with pandas and lme4."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.support import ROOT, STUDIES
from twostep.study.load import load_study
from twostep.tasks.daw.data.reader import read_dataset
from twostep.tasks.daw.data.settings import places_of
from twostep.tasks.daw.stay.pairs import CELLS
from twostep.tasks.daw.stay.regression import stay_regression
from twostep.tasks.daw.stay.scores import subject_table


@cache
def read(file):
    study = load_study(yaml.safe_load((ROOT / file).read_text(encoding="utf-8")), ROOT / file)
    (source,) = study.sources
    entry = study.reading(source)
    return read_dataset(source, entry, places_of(entry, study.folder))


@pytest.mark.parametrize("name", STUDIES)
def test_stay_probabilities_and_regression_match_the_reference(reference, name):
    dataset = read(STUDIES[name])
    trials, kind = dataset.trials, dataset.record["reward_kind"]
    if name == "gillan_100":
        ids = (reference / "gillan-sample-100.txt").read_text().split()
        trials = trials[trials["subject"].isin(ids)]

    subjects = subject_table(trials, kind)
    expected = pd.read_csv(reference / "stay-probabilities.csv", index_col=0).loc[name]
    assert (len(subjects), len(trials), subjects["pairs"].sum()) == tuple(expected.iloc[:3])
    measures = [*CELLS, "mf_diff", "mb_diff"]
    np.testing.assert_allclose(subjects[measures].mean(), expected[measures], atol=1e-6)

    table = stay_regression(trials, kind, dataset.covariates[["subject"]])
    lme4 = pd.read_csv(reference / "stay-regression.csv", index_col=0).loc[name]
    assert list(table["term"]) == list(lme4["term"])
    np.testing.assert_allclose(table["estimate"], lme4["estimate"], atol=0.005)
    np.testing.assert_allclose(table["se"], lme4["se"], rtol=0.06)


@pytest.mark.usefixtures("public_data")
def test_the_age_effect_in_nussenbaums_data_matches_lme4():
    dataset = read(STUDIES["nussenbaum2020"])
    table = stay_regression(dataset.trials, "binary", dataset.covariates).set_index("term")
    rows = table.loc[["reward:transition", "reward:transition:age"]]
    np.testing.assert_allclose(rows["estimate"], [0.3839, 0.1727], atol=0.005)
    np.testing.assert_allclose(rows["se"], [0.0371, 0.0369], rtol=0.06)
